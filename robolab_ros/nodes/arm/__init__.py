"""The crate arm's plug-ins."""

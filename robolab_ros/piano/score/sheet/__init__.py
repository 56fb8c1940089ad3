"""Sheet music in and out, as MusicXML. It needs the `sheet` extra, so it is imported only when used."""

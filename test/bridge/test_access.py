import socket

import pytest

from robolab_ros.bridge.access import Access, Gate, check_port, listen
from robolab_ros.errors import InputError, RefusedError

HOST = "localhost:8765"
TOKEN = "correct-horse-battery"


@pytest.mark.parametrize(
    "origin",
    [
        None,
        "http://localhost:8765",
        "https://app.foxglove.dev",
        "https://lichtblick-suite.github.io",
        "file://",
    ],
)
def test_own_page_and_viewer_apps_have_control(origin):
    assert Gate().admit("/", HOST, origin) is Access.CONTROL
    assert Gate().admit("/live", HOST, origin) is Access.READ_ONLY


@pytest.mark.parametrize(
    "origin",
    [
        "https://site.example",
        "null",
        "",
        "https://app.foxglove.dev.site.example",
        "http://app.foxglove.dev",
        "http://localhost.site.example:8765",
        "http://localhost:8765@site.example",
        "http://[",
    ],
)
def test_foreign_pages_are_refused_even_with_the_token(origin):
    for gate in (Gate(), Gate(TOKEN)):
        with pytest.raises(RefusedError):
            gate.admit(f"/?token={TOKEN}", HOST, origin)


def test_another_local_page_only_watches_until_it_is_listed():
    assert Gate().admit("/", HOST, "http://localhost:8080") is Access.READ_ONLY
    assert (
        Gate(origins=["HTTP://localhost:8080/"]).admit("/", HOST, "http://localhost:8080") is Access.CONTROL
    )
    with pytest.raises(InputError, match="should look like"):
        Gate(origins=["*"])


@pytest.mark.parametrize("token", [None, TOKEN])
def test_a_foreign_name_that_points_here_is_refused(token):
    with pytest.raises(RefusedError, match="host name"):
        Gate(token).admit("/", "site.example:8765", "http://site.example:8765")


def test_network_names_are_answered_only_when_shared():
    for host in ("192.0.2.7:8765", "[2001:db8::7]:8765"):
        assert Gate(TOKEN).admit("/", host, f"http://{host}") is Access.READ_ONLY
        with pytest.raises(RefusedError):
            Gate().check_host(host)
    Gate(TOKEN).check_host(f"{socket.gethostname()}:8765")


def test_when_shared_control_needs_the_token_even_on_loopback():
    gate = Gate(TOKEN)
    assert gate.admit(f"/?token={TOKEN}", HOST, None) is Access.CONTROL
    for target in ("/", "/?token=", f"/?token={TOKEN[:-1]}", "/?token=%ff%c3%a9", f"/live?token={TOKEN}"):
        assert gate.admit(target, HOST, None) is Access.READ_ONLY


def test_it_listens_on_loopback_and_names_a_busy_port():
    with listen(0, share=False) as first:
        address, port = first.getsockname()
        assert address == "127.0.0.1"
        with pytest.raises(InputError, match=f"port {port}: it is already in use.*--port"):
            check_port(port, share=False)


def test_connections_send_small_frames_without_delay():
    with (
        listen(0, share=False) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as ours,
    ):
        assert ours.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)

"""The address guard. The resolver and the transport are stubs, so nothing is looked up or dialled."""

import httpx
import pytest

from evenhand.errors import ProblemError
from evenhand.server.features.webhooks import targets

PUBLIC, ALSO_PUBLIC = "93.184.215.14", "2606:2800:21f:cb07:6820:80da:af6b:8b2c"
PRIVATE = ["127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"]
PRIVATE += [
    "::1",
    "::",
    "fe80::1",
    "fd00::1",
    "fec0::1",
    "::ffff:10.0.0.1",
    "64:ff9b::a00:1",
    "2002:a00:1::",
    "::a00:1",
]


class Network:
    """Each lookup gives the next of `answers`."""

    def __init__(self, *answers, down=(), status=204):
        self.answers, self.down, self.status, self.dialled = list(answers), down, status, []

    def post(self, url="https://hooks.example:8443/in?x=1", allow_private=False):
        transport = httpx.MockTransport(self._answer)
        return targets.post(url, {}, b"{}", allow_private, lambda *_: self.answers.pop(0), transport).status_code

    def _answer(self, request):
        self.dialled.append(request)
        if request.url.host in self.down:
            raise httpx.ConnectError("down")
        return httpx.Response(self.status, headers={"Location": "http://10.0.0.1/"})


@pytest.mark.parametrize("address", PRIVATE)
def test_a_name_with_any_private_address_is_refused_undialled(address):
    network = Network([PUBLIC, address])
    with pytest.raises(ProblemError) as refusal:
        network.post()
    assert (refusal.value.code, network.dialled) == ("target_refused", [])


def test_the_address_that_was_checked_is_dialled_under_the_name():
    network = Network([PUBLIC], ["10.0.0.1"])
    assert network.post() == 204
    (request,) = network.dialled
    assert str(request.url) == f"https://{PUBLIC}:8443/in?x=1"
    assert (request.headers["Host"], request.extensions["sni_hostname"]) == ("hooks.example:8443", "hooks.example")
    with pytest.raises(ProblemError):
        network.post()


def test_the_setting_allows_private_addresses():
    assert Network(["10.0.0.1"]).post("http://hooks.example", allow_private=True) == 204


def test_an_address_that_is_down_gives_way_to_the_next():
    network = Network([PUBLIC, ALSO_PUBLIC], down=[PUBLIC])
    assert network.post("http://hooks.example") == 204
    assert [request.url.host for request in network.dialled] == [PUBLIC, ALSO_PUBLIC]


def test_a_redirect_is_not_followed():
    network = Network([PUBLIC], status=307)
    assert (network.post("http://hooks.example"), len(network.dialled)) == (307, 1)


@pytest.mark.parametrize("host", ["localhost", "a.LOCALHOST.", "127.1", "2130706433", "0x7f.1", "[::1]", "a@10.0.0.1"])
def test_an_address_that_is_plainly_private_is_refused_at_once(host):
    targets.check_url(f"http://{host}/", allow_private=True)
    with pytest.raises(ProblemError) as refusal:
        targets.check_url(f"http://{host}/", allow_private=False)
    assert refusal.value.code == "target_refused"


@pytest.mark.parametrize("url", ["http:///path", "http://[::1", "http://a.example:99999", "http://a.example:0"])
def test_an_address_that_cannot_be_dialled_is_refused(url):
    with pytest.raises(ProblemError) as refusal:
        targets.check_url(url, allow_private=True)
    assert refusal.value.code == "invalid_request"

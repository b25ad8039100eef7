"""Where a webhook may point. The address that is checked is the one that is dialled."""

import asyncio
import ipaddress
import socket
from collections.abc import Callable
from contextlib import suppress

import httpx

from evenhand.errors import ProblemError

Resolver = Callable[[str, int], list[str]]
Transport = httpx.AsyncBaseTransport | None
# For a whole attempt, from dialling to the answer's last header.
TIMEOUT_SECONDS = 15
MOST_ADDRESSES = 4
NAT64 = ipaddress.ip_network("64:ff9b::/96")


def resolve(host: str, port: int) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


def is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        # Each of these carries an IPv4 address, which is where the packets end up.
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(str(inner))
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved


def check_url(text: str, allow_private: bool) -> None:
    """What can be seen without a lookup. A name may change its address, so it is checked at each delivery."""
    try:
        url = httpx.URL(text)
        host = url.host.rstrip(".").lower()
    except (httpx.InvalidURL, ValueError):
        host = ""
    if not host or not (url.port is None or 0 < url.port < 2**16):
        raise ProblemError("invalid_request", "`url` must be an http or https address with a host.")
    with suppress(OSError, ValueError):
        host = socket.inet_ntoa(socket.inet_aton(host))  # 2130706433 and 0x7f.1 are addresses too.
    private = host == "localhost" or host.endswith(".localhost")
    with suppress(ValueError):
        private = not is_public(host)
    if private and not allow_private:
        raise _refused()


def post(
    text: str,
    headers: dict[str, str],
    body: bytes,
    allow_private: bool,
    resolver: Resolver = resolve,
    transport: Transport = None,
) -> httpx.Response:
    """Redirects are not followed, and the answer's body is not read."""
    url = httpx.URL(text)
    host = url.raw_host.decode()
    addresses = list(dict.fromkeys(resolver(host, url.port or (443 if url.scheme == "https" else 80))))
    if not allow_private and not all(map(is_public, addresses)):
        raise _refused()
    return asyncio.run(_dial(url, addresses[:MOST_ADDRESSES], headers, body, transport))


async def _dial(
    url: httpx.URL, addresses: list[str], headers: dict[str, str], body: bytes, transport: Transport
) -> httpx.Response:
    """httpx times each read alone, so only cancelling a task bounds a receiver that answers a byte at a time."""
    host = url.raw_host.decode()
    named = {"headers": headers | {"Host": url.netloc.decode()}, "extensions": {"sni_hostname": host}}
    # A proxy from the environment would look the name up again. The context still honours SSL_CERT_FILE.
    trust = httpx.create_ssl_context() if url.scheme == "https" else False
    # An address that never answers must leave the next one time.
    timeout = httpx.Timeout(None, connect=TIMEOUT_SECONDS / len(addresses))
    client = httpx.AsyncClient(transport=transport, timeout=timeout, trust_env=False, verify=trust)
    async with client, asyncio.timeout(TIMEOUT_SECONDS):
        for address in addresses:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                async with client.stream("POST", url.copy_with(host=address), content=body, **named) as response:  # type: ignore[arg-type]
                    return response
    raise httpx.ConnectError("No address of the receiver answered")


def _refused() -> ProblemError:
    detail = "The webhook points at a private, loopback or link-local address. Use a public one, or allow these."
    return ProblemError("target_refused", detail, limit="EVENHAND_WEBHOOK_ALLOW_PRIVATE")

"""Calling customers back, as Standard Webhooks, without letting them aim the service at a private network."""

import socket
from datetime import UTC, datetime
from ipaddress import IPv6Address, ip_address, ip_network

import certifi
import urllib3
from standardwebhooks.webhooks import Webhook
from urllib3.util import Url, parse_url

from deepconvart.errors import ServiceError
from deepconvart.service.logs import log

TIMEOUT_SECONDS = 10
# Outside this block, and in the two tunnels within it, an IPv6 address can stand for any IPv4 one.
GLOBAL_UNICAST = ip_network("2000::/3")


def resolve(host: str) -> list[str]:
    return [str(entry[4][0]) for entry in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def check_destination(url: str) -> tuple[Url, str]:
    """Return the parsed URL and the address to connect to. Looking the name up again would let it change its answer."""
    try:
        parsed = parse_url(url)
        if parsed.scheme != "https" or not parsed.host or parsed.auth or not url.isprintable():
            raise ServiceError("invalid_webhook", "A webhook is an https:// URL with no user name or password.")
        addresses = resolve(parsed.host.strip("[]"))
    except ValueError, OSError:
        raise ServiceError("invalid_webhook", "The webhook's host cannot be found.") from None
    if not all(map(is_public, addresses)):
        raise ServiceError("invalid_webhook", "A webhook's host must have only public addresses.")
    return parsed, min(addresses, key=lambda address: ip_address(address).version)  # Lambda has no route to IPv6


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address) and (address not in GLOBAL_UNICAST or address.sixtofour or address.teredo):
        return False
    return address.is_global and not address.is_multicast


def deliver(url: str, secret: str, message_id: str, body: str) -> bool:
    """Send a webhook. Return True if it needs no retry: the receiver took it, or says that it is gone."""
    now = datetime.now(UTC)
    try:
        parsed, address = check_destination(url)
        headers = {
            "host": parsed.netloc or "",
            "content-type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Webhook(secret).sign(message_id, now, body),
        }
        name = (parsed.host or "").strip("[]")
        with urllib3.HTTPSConnectionPool(
            address, parsed.port or 443, server_hostname=name, ca_certs=certifi.where(), timeout=TIMEOUT_SECONDS
        ) as pool:
            options = {"retries": False, "redirect": False, "preload_content": False}
            with pool.urlopen("POST", parsed.request_uri, body.encode(), headers, **options) as reply:
                status = reply.status
    except (ServiceError, urllib3.exceptions.HTTPError) as error:
        log.warning("webhook failed", message_id=message_id, cause=type(error).__name__)
        return False
    log.info("webhook answered", message_id=message_id, status=status)
    return 200 <= status < 300 or status == 410

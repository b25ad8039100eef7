"""The signing key, and DSSE envelopes around in-toto statements."""

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import VerificationError
from securesystemslib.signer import CryptoSigner, SSlibKey

from evenhand.core.arrays import Json
from evenhand.errors import ProblemError, quote

PAYLOAD_TYPE = "application/vnd.in-toto+json"
_UNREADABLE = (ValueError, TypeError, UnsupportedAlgorithm)


def private_key(path: Path, may_make: bool) -> Ed25519PrivateKey:
    """Only the default key is made on first use. A mistyped setting must not start a new identity."""
    if may_make and not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        text = Ed25519PrivateKey.generate().private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
        with tempfile.NamedTemporaryFile(dir=path.parent) as file, suppress(FileExistsError):
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
            os.link(file.name, path)  # Of two processes that race, the first one's key stays.
    with suppress(OSError, *_UNREADABLE):
        if isinstance(key := pem.load_pem_private_key(path.read_bytes(), None), Ed25519PrivateKey):
            return key
    detail = (
        "The signing key cannot be read. EVENHAND_SIGNING_KEY_FILE must name an Ed25519 key in PEM, with no password."
    )
    raise ProblemError("signing_key_unavailable", detail, 503)


def public_key(text: bytes, name: object) -> Ed25519PublicKey:
    with suppress(*_UNREADABLE):
        if isinstance(key := pem.load_pem_public_key(text), Ed25519PublicKey):
            return key
    raise ProblemError("invalid_key", f"{quote(name)} is not an Ed25519 public key in PEM.")


def as_pem(key: Ed25519PublicKey) -> str:
    return key.public_bytes(pem.Encoding.PEM, pem.PublicFormat.SubjectPublicKeyInfo).decode()


def keyid_of(key: Ed25519PublicKey) -> str:
    """The SHA-256 of its PEM file."""
    return hashlib.sha256(as_pem(key).encode()).hexdigest()


def sign(statement: Json, key: Ed25519PrivateKey) -> bytes:
    envelope = Envelope(json.dumps(statement).encode(), PAYLOAD_TYPE, {})
    envelope.sign(CryptoSigner(key, _wrapped(key.public_key())))
    return json.dumps(envelope.to_dict(), indent=2).encode()


def is_signed_by(envelope: Envelope, key: Ed25519PublicKey) -> bool:
    with suppress(VerificationError):
        return bool(envelope.verify([_wrapped(key)], 1)) and envelope.payload_type == PAYLOAD_TYPE
    return False


def _wrapped(key: Ed25519PublicKey) -> SSlibKey:
    return SSlibKey.from_crypto(key, keyid_of(key))

"""The workspace's secret, sealed once for each reviewer under their own passphrase.

The recovery key is the secret itself, so it opens the database even when this file is lost.
"""

import base64
import binascii
import getpass
import re
import secrets
import unicodedata
from pathlib import Path
from typing import Annotated

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from app.files import replacing
from app.store.local.cipher import Damaged
from app.store.login import Locked, Login

FILE = "keys.json"
MEMORY_KIB = 64 * 1024  # with three passes and four lanes, as RFC 9106 recommends
_SECRET_BYTES = 20


class Slot(msgspec.Struct, frozen=True):
    name: str
    memory_kib: Annotated[int, msgspec.Meta(ge=32, le=1024 * 1024)]
    # New with each sealing, as is the key that it gives. It is the nonce too.
    salt: Annotated[bytes, msgspec.Meta(min_length=16, max_length=16)]
    sealed: bytes


def new_secret() -> bytes:
    return secrets.token_bytes(_SECRET_BYTES)


def recovery_key(secret: bytes) -> str:
    return "-".join(re.findall("....", base64.b32encode(secret).decode()))


def recovered(typed: str) -> bytes:
    """Forgives case, spacing, and the digits that print like letters."""
    letters = re.sub(r"[\W_]", "", typed).upper().translate(str.maketrans("018", "OIB"))
    try:
        if len(secret := base64.b32decode(letters)) == _SECRET_BYTES:
            return secret
    except (binascii.Error, ValueError):
        pass
    raise Locked("A recovery key is eight groups of four letters and digits.")


def read(folder: Path) -> list[Slot]:
    try:
        return msgspec.json.decode((folder / FILE).read_bytes(), type=Annotated[list[Slot], msgspec.Meta(min_length=1)])
    except (FileNotFoundError, msgspec.DecodeError) as error:
        raise Damaged(folder, f"is damaged, or has lost its {FILE}, in which case the recovery key opens it") from error


def write(folder: Path, slots: list[Slot]) -> None:
    with replacing(folder / FILE) as file:
        file.write(msgspec.json.format(msgspec.json.encode(slots)))


def seal(secret: bytes, name: str, passphrase: str) -> Slot:
    salt = secrets.token_bytes(16)
    return Slot(name, MEMORY_KIB, salt, _cipher(passphrase, salt, MEMORY_KIB).encrypt(salt, secret, name.encode()))


def unlock(slots: list[Slot], login: Login) -> tuple[str, bytes]:
    """The reviewer's name as it is stored, and the secret. A lone reviewer need not give a name."""
    if not login.passphrase:
        raise Locked("The workspace is encrypted, and needs its passphrase.")
    slot = slots[0] if len(slots) == 1 and not login.name else named(slots, login.name or getpass.getuser())
    if slot is None:
        raise Locked(f"{login.name} is no reviewer here." if login.name else "Give your name as a reviewer.")
    try:
        cipher = _cipher(login.passphrase, slot.salt, slot.memory_kib)
        return slot.name, cipher.decrypt(slot.salt, slot.sealed, slot.name.encode())
    except InvalidTag:
        raise Locked(f"That is the wrong passphrase for {slot.name}. Nothing was changed.") from None


def named(slots: list[Slot], name: str) -> Slot | None:
    return next(
        (slot for slot in slots if _plain(slot.name).casefold().split() == _plain(name).casefold().split()), None
    )


def _cipher(passphrase: str, salt: bytes, memory_kib: int) -> AESGCM:
    stretching = Argon2id(salt=salt, length=32, iterations=3, lanes=4, memory_cost=memory_kib)
    return AESGCM(stretching.derive(_plain(passphrase).encode(errors="surrogatepass")))


def _plain(typed: str) -> str:
    """Keyboards compose accents and Hangul in more than one way."""
    return unicodedata.normalize("NFKC", typed)

"""The workspace's secret, sealed once for each reviewer under their own passphrase.

The recovery key is the secret itself, so it opens the database even when this file is lost. A passphrase also gives
an X25519 key, to whose public half a new secret can be sealed while its reviewer is away.
"""

import base64
import binascii
import getpass
import hmac
import re
import secrets
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from app.io.atomic_files import atomic_write
from app.store.local.cipher import DamagedError
from app.store.login import Locked, Login
from resources.translations import tr

FILE = "keys.json"
# Each former secret, sealed under the one that replaced it, for the backups of its time.
FORMER = "former-keys.json"
MEMORY_KIB = 64 * 1024  # with three passes and four lanes, as RFC 9106 recommends
_SECRET_BYTES = 20

_Salt = Annotated[bytes, msgspec.Meta(min_length=16, max_length=16)]
_PublicKey = Annotated[bytes, msgspec.Meta(min_length=32, max_length=32)]


class Slot(msgspec.Struct, frozen=True):
    name: str
    memory_kib: Annotated[int, msgspec.Meta(ge=32, le=1024 * 1024)]
    # It is the nonce too, since no key seals twice: each sealing has a new salt or a new sender.
    salt: _Salt
    sealed: bytes
    # A slot of format 0002 has none until its reviewer signs in.
    public: _PublicKey | None = None
    # Made with the secret, so that nobody gets the next secret by writing a key of their own into the file.
    proof: bytes = b""
    # The other half of the exchange, where the secret was sealed to `public`.
    sender: _PublicKey | None = None


class _Former(msgspec.Struct, frozen=True):
    nonce: _Salt
    sealed: bytes


def new_secret() -> bytes:
    return secrets.token_bytes(_SECRET_BYTES)


def recovery_key(secret: bytes) -> str:
    return "-".join(re.findall("....", base64.b32encode(secret).decode()))


def parse_recovery_key(typed: str) -> bytes:
    """Forgives case, spacing, and the digits that print like letters."""
    letters = re.sub(r"[\W_]", "", typed).upper().translate(str.maketrans("018", "OIB"))
    try:
        if len(secret := base64.b32decode(letters)) == _SECRET_BYTES:
            return secret
    except (binascii.Error, ValueError):
        pass
    raise Locked(tr("A recovery key is eight groups of four letters and digits."))


def read(folder: Path, name: str = FILE) -> list[Slot]:
    try:
        return msgspec.json.decode((folder / name).read_bytes(), type=Annotated[list[Slot], msgspec.Meta(min_length=1)])
    except (FileNotFoundError, msgspec.DecodeError) as error:
        raise DamagedError(
            folder,
            tr(
                "The workspace {folder} is damaged, or has lost its {file}, in which case the recovery key opens it.",
                folder=folder,
                file=FILE,
            ),
        ) from error


def write(folder: Path, slots: list[Slot], name: str = FILE) -> None:
    _write(folder / name, slots)


def copy(source: Path, target: Path) -> None:
    """The reviewers' keys and the former secrets, from one folder to another."""
    copy_former(source, target)
    write(target, read(source))


def copy_former(source: Path, target: Path) -> None:
    if missing := [each for each in _former(source) if each not in _former(target)]:
        _write(target / FORMER, [*_former(target), *missing])


def seal(secret: bytes, name: str, passphrase: str) -> Slot:
    salt = secrets.token_bytes(16)
    stretched = _stretched(passphrase, salt, MEMORY_KIB)
    sealed, public = AESGCM(stretched).encrypt(salt, secret, name.encode()), _public(_private(stretched))
    return Slot(name, MEMORY_KIB, salt, sealed, public, _proof(secret, name, public))


def reseal(slot: Slot, secret: bytes) -> Slot:
    """The slot with another secret in it, which the same passphrase opens."""
    assert slot.public
    sender = X25519PrivateKey.generate()
    sealed = AESGCM(_agreed(sender, slot.public)).encrypt(slot.salt, secret, slot.name.encode())
    proof = _proof(secret, slot.name, slot.public)
    return msgspec.structs.replace(slot, sealed=sealed, proof=proof, sender=_public(sender))


def is_resealable(slot: Slot, secret: bytes) -> bool:
    """Whether someone who held this secret gave the slot its public key."""
    return slot.public is not None and hmac.compare_digest(slot.proof, _proof(secret, slot.name, slot.public))


def has_other_secret(slots: list[Slot], secret: bytes) -> bool:
    return any(slot.public for slot in slots) and not any(is_resealable(slot, secret) for slot in slots)


def retire(folder: Path, old: bytes, new: bytes) -> None:
    """From now on the new secret leads to the old one, and never the other way."""
    nonce = secrets.token_bytes(16)
    _write(folder / FORMER, [*_former(folder), _Former(nonce, _former_cipher(new).encrypt(nonce, old, None))])


def secret_history(secret: bytes, *folders: Path) -> list[bytes]:
    """The secret, and those before it that the folders know of."""
    found, links = [secret], {link for folder in folders for link in _former(folder)}
    for later in found:
        for link in list(links):
            with suppress(InvalidTag):
                found.append(_former_cipher(later).decrypt(link.nonce, link.sealed, None))
                links.remove(link)
    return found


def unlock(slots: list[Slot], login: Login) -> tuple[str, bytes]:
    """The reviewer's name as it is stored, and the secret. A lone reviewer need not give a name."""
    if not login.passphrase:
        raise Locked(tr("The workspace is encrypted, and needs its passphrase."))
    slot = slots[0] if len(slots) == 1 and not login.name else find_slot(slots, login.name or getpass.getuser())
    if slot is None:
        raise Locked(
            tr("{name} is no reviewer here.", name=login.name) if login.name else tr("Give your name as a reviewer.")
        )
    try:
        stretched = _stretched(login.passphrase, slot.salt, slot.memory_kib)
        key = _agreed(_private(stretched), slot.sender) if slot.sender else stretched
        return slot.name, AESGCM(key).decrypt(slot.salt, slot.sealed, slot.name.encode())
    except (InvalidTag, ValueError):
        raise Locked(tr("That is the wrong passphrase for {name}.", name=slot.name), unchanged=True) from None


def find_slot(slots: list[Slot], name: str) -> Slot | None:
    return next(
        (slot for slot in slots if _plain(slot.name).casefold().split() == _plain(name).casefold().split()), None
    )


def _write(path: Path, entries: object) -> None:
    with atomic_write(path) as file:
        file.write(msgspec.json.format(msgspec.json.encode(entries)))


def _former(folder: Path) -> list[_Former]:
    """Each backup has a copy of the file, so a workspace can do without its own."""
    try:
        return msgspec.json.decode((folder / FORMER).read_bytes(), type=list[_Former])
    except (OSError, msgspec.DecodeError):
        return []


def _former_cipher(secret: bytes) -> AESGCM:
    return AESGCM(_derived(secret, b"former secret"))


def _private(stretched: bytes) -> X25519PrivateKey:
    return X25519PrivateKey.from_private_bytes(_derived(stretched, b"private key"))


def _public(private: X25519PrivateKey) -> bytes:
    return private.public_key().public_bytes_raw()


def _agreed(private: X25519PrivateKey, public: bytes) -> bytes:
    both = b"".join(sorted((_public(private), public)))
    return _derived(private.exchange(X25519PublicKey.from_public_bytes(public)), b"sealing" + both)


def _proof(secret: bytes, name: str, public: bytes) -> bytes:
    return _derived(secret, b"reviewer" + public + name.encode())


def _derived(key: bytes, purpose: bytes) -> bytes:
    return hmac.digest(key, purpose, "sha256")


def _stretched(passphrase: str, salt: bytes, memory_kib: int) -> bytes:
    stretching = Argon2id(salt=salt, length=32, iterations=3, lanes=4, memory_cost=memory_kib)
    return stretching.derive(_plain(passphrase).encode(errors="surrogatepass"))


def _plain(typed: str) -> str:
    """Keyboards compose accents and Hangul in more than one way."""
    return unicodedata.normalize("NFKC", typed)

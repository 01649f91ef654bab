"""What is under a prefix now, and which of it a publish put there."""

from collections.abc import Iterator
from dataclasses import dataclass

from catalog.commands.publish.folder import Folder, in_parallel
from catalog.commands.publish.function.config import PUBLISH_RECORD
from catalog.commands.publish.record import Published, PublishRecord, decode_record
from catalog.support.aws import S3Address


@dataclass(frozen=True)
class Contents:
    etags: dict[str, str]
    """Every object under the prefix, other people's included."""
    record: PublishRecord | None
    record_etag: str | None
    owned: dict[str, Published]
    """The objects that the record accounts for and that a publish really wrote, as they are now."""


def list_contents(folder: Folder) -> Contents:
    etags = dict(folder.listing())
    stored = folder.bucket.inspect(PUBLISH_RECORD, is_listed=PUBLISH_RECORD in etags)
    if stored is None:
        return Contents(etags, None, None, {})
    record = decode_record(stored.content, folder.url(PUBLISH_RECORD))
    owned = {path: file for path, file in record.files.items() if etags.get(path) == file.etag}
    doubtful = sorted({*record.files, *record.pending}.intersection(etags).difference(owned))
    owned |= {path: file for path, file in in_parallel(folder.identify, doubtful) if file}
    return Contents(etags, record, stored.etag, owned)


def nested_sites(folder: Folder, found: Contents) -> Iterator[tuple[S3Address, PublishRecord]]:
    """The sites around this prefix and inside it, as far as the credentials can see."""
    bucket, key = folder.address
    parts = key.split("/") if key else []
    around = ["/".join(parts[:length]) for length in range(len(parts))]
    ending = f"/{PUBLISH_RECORD}"
    inside = [folder.address.prefix + path.removesuffix(ending) for path in found.etags if path.endswith(ending)]
    for other_key in around + inside:
        other = Folder(folder.client, S3Address(bucket, other_key))
        if stored := other.bucket.inspect(PUBLISH_RECORD):
            yield other.address, decode_record(stored.content, other.url(PUBLISH_RECORD))

"""Small finished sites, made without a build."""

import hashlib
import shutil

from catalog.commands.publish.local_site import open_site
from catalog.render.writing.record import FORMAT, SiteRecord, write_record

FILES = {
    "index.html": b"<h1>Home</h1>",
    "404.html": b"<h1>No such page</h1>",
    "browse/index.html": b"<h1>Browse</h1>",
    "model/shop/orders.html": b"<h1>orders</h1>" + b"<p>One row for each order.</p>" * 50,
    "model/shop/orders.md": b"# orders",
    "catalog-assets/catalog.0123456789.js": b"// code",
    "catalog-data/search.js": b"// data",
    "exports/tables.csv": b"id,name\n",
}


def make_site(folder, files=FILES, projects=("shop",), audience=""):
    shutil.rmtree(folder, ignore_errors=True)
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    hashes = {path: hashlib.sha256(content).hexdigest() for path, content in files.items()}
    write_record(folder, SiteRecord(FORMAT, projects, audience, hashes))
    return open_site(folder)

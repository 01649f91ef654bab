import pytest

from catalog.render.site import Site
from catalog.settings import Settings
from catalog.settings.exports import ExportSettings
from tests.fixtures.artifacts import read


@pytest.fixture
def site_of():
    def make(*entries, url="", **options):
        return Site(read(*entries), Settings(exports=ExportSettings(**options)), "Shop", url)

    return make

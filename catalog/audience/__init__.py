"""Decides what one audience may see: selects it, points its links at the site, and redacts it."""

from catalog.settings import Settings
from catalog.settings.audiences import Audience
from catalog.support.errors import CatalogError
from catalog.support.frozen import replace


def audience_named(settings: Settings, name: str) -> Audience | None:
    """Finds an audience in the settings. The empty name is the whole catalog, which is None."""
    audiences = settings.audiences
    if name and name not in audiences:
        known = f"Choose one of: {', '.join(audiences)}." if audiences else "Define it under `audiences` in mkdocs.yml."
        raise CatalogError(f"There is no audience `{name}`. {known}")
    return audiences.get(name)


def settings_for(settings: Settings, audience: Audience | None) -> Settings:
    if audience is None:
        return settings
    exports = replace(settings.exports, locale=audience.locale or settings.exports.locale)
    values = settings.profile_values and audience.profile_values
    return replace(settings, sql=settings.sql and audience.sql, profile_values=values, exports=exports)

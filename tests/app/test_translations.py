"""Every user-facing string has a translation."""

from io import BytesIO
from string import Formatter

import pytest
from babel.messages.extract import extract

from glassnet.app.i18n import LANGUAGES, load_translations
from tests.helpers.server import ROOT

SOURCES = {
    "python": [*ROOT.glob("app/**/*.py"), *ROOT.glob("core/**/*.py")],
    "jinja2.ext:babel_extract": [*ROOT.glob("templates/**/*.html")],
    "javascript": [*ROOT.glob("static/js/**/*.ts")],
}
EXTRACT_OPTIONS = {"silent": "false", "jsx": False, "parse_template_string": True}

for_each_translation = pytest.mark.parametrize("language", sorted(LANGUAGES.keys() - {"en"}))


def extract_messages(method, source):
    keywords = {"t" if method == "javascript" else "_": None}
    return [text for _, text, *_ in extract(method, BytesIO(source), keywords, options=EXTRACT_OPTIONS)]


def extract_placeholders(text):
    return {name for _, name, *_ in Formatter().parse(text) if name}


@for_each_translation
@pytest.mark.parametrize("method", SOURCES)
def test_every_marked_string_is_translated(method, language):
    message_paths = {
        text: path for path in SOURCES[method] for text in extract_messages(method, path.read_bytes())
    }
    assert message_paths
    missing = [
        f"{path.relative_to(ROOT)}: {text}"
        for text, path in message_paths.items()
        if text not in load_translations(language)
    ]
    assert not missing, f"Add these to a file in app/locale/{language}/:\n" + "\n".join(missing)


@for_each_translation
def test_every_catalog_description_is_translated(server, language):
    """Catalog descriptions are docstrings, which the message extractor does not find, so they are checked
    separately.
    """
    families = server.api.get("/api/catalog").json().values()
    descriptions = {entry["about"] for entries in families for entry in entries}
    assert descriptions
    assert descriptions - load_translations(language).keys() == set()


@for_each_translation
def test_translations_keep_their_placeholders(language):
    pairs = load_translations(language).items()
    assert [
        text for text, translation in pairs if extract_placeholders(text) != extract_placeholders(translation)
    ] == []


def test_strings_are_found_inside_template_literals_and_other_calls():
    source = b'el("p", {}, `${t("a {b}", { b })} ${n}`, t("c {d}", { d: f(1) }), more && t("e"));'
    assert extract_messages("javascript", source) == ["a {b}", "c {d}", "e"]

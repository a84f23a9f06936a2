"""QR codes of the links for joining a room and for signing in."""

from base64 import b64encode
from io import BytesIO

import segno


def render_qr_svg(url: str) -> bytes:
    svg_buffer = BytesIO()
    segno.make_qr(url, error="m").save(svg_buffer, "svg", light="white", scale=8, omitsize=True)
    return svg_buffer.getvalue()


def render_qr_data_uri(url: str) -> str:
    return f"data:image/svg+xml;base64,{b64encode(render_qr_svg(url)).decode()}"


def render_qr_data_uris(urls: list[str]) -> list[str]:
    return [render_qr_data_uri(url) for url in urls]

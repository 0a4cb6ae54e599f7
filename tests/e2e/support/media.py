"""Makes images and PDFs, and finds the images in a request."""

import base64
import hashlib
import io
import random

from PIL import Image


def picture(kind="PNG", size=(40, 30), seed=0, mode="RGB", **options):
    """Noise, so that the file is about as large as its pixels."""
    pixels = random.Random(seed).randbytes(size[0] * size[1] * len(mode))
    file = io.BytesIO()
    Image.frombytes(mode, size, pixels).save(file, kind, **options)
    return file.getvalue()


def encoded(content):
    return base64.b64encode(content).decode()


def _parts(request):
    for message in request["messages"]:
        content = message["content"] or ""
        yield from [{"text": content}] if isinstance(content, str) else content


def images(request):
    """The (mime, bytes) of each image in a Chat Completions request."""
    urls = [part["image_url"]["url"] for part in _parts(request) if "image_url" in part]
    pairs = [url.removeprefix("data:").split(";base64,") for url in urls]
    return [(mime, base64.b64decode(data, validate=True)) for mime, data in pairs]


def words(request):
    return "\n".join(part.get("text", "") for part in _parts(request))


def pdf(*pages, locked=False, padding=0):
    """Each page is a list of lines. `locked` asks for a password that nobody knows."""
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for lines in pages:
        text = "BT /F 12 Tf 72 720 Td 14 TL " + "".join(f"({line}) Tj T* " for line in lines) + "ET"
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(text)}>>\nstream\n{text}\nendstream",
        ]
    body, table = "%PDF-1.4\n%" + "x" * padding + "\n", ""
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    key = hashlib.sha256().hexdigest()
    lock = f"/ID[<{key}><{key}>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{key}>/U<{key}>>>"
    count = len(objects) + 1
    return (
        f"{body}xref\n0 {count}\n0000000000 65535 f \n{table}trailer\n"
        f"<</Size {count}/Root 1 0 R{lock if locked else ''}>>\nstartxref\n{len(body)}\n%%EOF\n"
    ).encode("latin-1")

"""Images that editors upload."""

import hashlib
import io

from django.core.files import File
from django.db import transaction
from django.utils.translation import gettext as _
from PIL import Image, ImageOps

from recommender.errors import InputError
from survey.models import Item, Poster

MOST_MEGABYTES, MOST_MEGAPIXELS = 10, 25
FORMATS = ("JPEG", "PNG", "WEBP", "GIF")
LARGEST = (400, 600)


def shrink(upload: File) -> bytes:
    """A small WebP with no metadata. Both limits are checked before any pixel is decoded."""
    if (upload.size or 0) > MOST_MEGABYTES * 10**6:
        raise InputError(_("The image is larger than %(most)d MB.") % {"most": MOST_MEGABYTES})
    output = io.BytesIO()
    try:
        with Image.open(upload, formats=FORMATS) as image:
            if image.width * image.height > MOST_MEGAPIXELS * 10**6:
                raise Image.DecompressionBombError
            image.draft(None, (max(LARGEST), max(LARGEST)))  # a JPEG can be decoded at a smaller size
            ImageOps.exif_transpose(image, in_place=True)
            # Converting 16-bit grey would clip it to white.
            picture = image.point(lambda value: value / 256) if image.mode == "I;16" else image
            picture = picture.convert("RGBA" if image.has_transparency_data else "RGB")
        picture.thumbnail(LARGEST)
        # Opaque, because it lies over the drawn card.
        flat = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
        flat.convert("RGB").save(output, "WEBP", quality=80)
    except Image.DecompressionBombError:
        raise InputError(
            _("The image has more than %(most)d megapixels.") % {"most": MOST_MEGAPIXELS}
        ) from None
    except (OSError, ValueError, SyntaxError):
        raise InputError(_("That is not a whole JPEG, PNG, WebP or GIF image.")) from None
    return output.getvalue()


@transaction.atomic
def keep(item: Item, webp: bytes | None) -> None:
    """Make that the film's upload, or remove its upload."""
    Poster.objects.filter(item=item).delete()
    if webp:
        Poster.objects.create(item=item, webp=webp)
    item.upload_digest = hashlib.sha256(webp).hexdigest()[:16] if webp else ""
    item.save(update_fields=["upload_digest"])

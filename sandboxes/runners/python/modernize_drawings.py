"""What a matplotlib figure shows, as data that is the same in every version of the library since 2.0.

Whatever the library works out by itself, such as automatic limits, ticks and layout, is left out.
"""

import binascii
import importlib
import math

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Fields = dict[str, Any]

numpy = importlib.import_module("numpy")
colors = importlib.import_module("matplotlib.colors")
TEXT = type(b"".decode())
MOST_NUMBERS = 5000
"""Of one array. A larger one is given by its shape, its range, its mean and a checksum."""
OWN_FORMATTERS = ("FixedFormatter", "FuncFormatter", "FormatStrFormatter", "StrMethodFormatter", "PercentFormatter")
NO_STYLE = ("None", "none", "", " ")


def _is(artist, name):
    # type: (Any, str) -> bool
    return any(base.__name__ == name for base in type(artist).__mro__)


def _set(**fields):
    # type: (**Any) -> Fields
    return {name: each for name, each in fields.items() if each not in (None, "", [], {})}


def _text(text):
    # type: (Any) -> Any
    return text.decode("utf-8", "replace") if isinstance(text, bytes) else TEXT(text)


def _numbers(data):
    # type: (Any) -> Any
    """Floats in nested lists. A gap is null."""
    array = numpy.ma.filled(numpy.ma.masked_invalid(numpy.ma.asarray(data, dtype=float)), numpy.nan)
    if array.size <= MOST_NUMBERS:
        return numpy.where(numpy.isnan(array), None, array).tolist()
    known = array[~numpy.isnan(array)]
    checksum = binascii.crc32((numpy.nan_to_num(array) + 0.0).astype("<f4").tobytes()) & 0xFFFFFFFF
    summary = _numbers([known.min(), known.mean(), known.max()]) if known.size else []
    return {"shape": list(map(int, array.shape)), "least, mean and most": summary, "checksum": "%08x" % checksum}


def _has_dates(axis):
    # type: (Any) -> bool
    converter = axis.get_converter() if hasattr(axis, "get_converter") else getattr(axis, "converter", None)
    return "Date" in type(converter).__name__


def _along(axis, data):
    # type: (Any, Any) -> Any
    """A date is given as text, since the day from which the library counts changed in 3.3."""
    if not axis or not _has_dates(axis):
        return _numbers(data)
    dates, datetime = importlib.import_module("matplotlib.dates"), importlib.import_module("datetime")
    start = datetime.datetime(1970, 1, 1)
    seconds = _numbers(numpy.round((numpy.ma.asarray(data, dtype=float) - dates.date2num(start)) * 86400, 2))

    def spelled(each):
        # type: (Any) -> Any
        if isinstance(each, list):
            return list(map(spelled, each))
        return (start + datetime.timedelta(seconds=each)).isoformat() if isinstance(each, float) else each

    return spelled(seconds)


def _axes_of(artist, transform):
    # type: (Any, Any) -> list[Any]
    """Its x and its y axis, each only if the artist is placed by the data's units there."""
    if not artist.axes:
        return [None, None]
    is_in_data = transform.contains_branch_seperately(artist.axes.transData)
    return [axis if is_in else None for axis, is_in in zip((artist.axes.xaxis, artist.axes.yaxis), is_in_data)]


def _points(artist, points, transform):
    # type: (Any, Any, Any) -> Fields
    points = numpy.ma.asarray(points, dtype=float).reshape(-1, 2)
    x_axis, y_axis = _axes_of(artist, transform)
    return {"x": _along(x_axis, points[:, 0]), "y": _along(y_axis, points[:, 1])}


def _color(color, alpha=None):
    # type: (Any, Any) -> Any
    return _text(colors.to_hex(colors.to_rgba(color, alpha), keep_alpha=True))


def _colors(listed):
    # type: (Any) -> Any
    spelled = [_color(each) for each in listed[:MOST_NUMBERS]]
    return spelled[0] if len(set(spelled)) == 1 else spelled


def _label(artist):
    # type: (Any) -> Any
    label = _text(artist.get_label() or "")
    return None if label.startswith("_") else label


def _line(line):
    # type: (Any) -> Fields
    style, marker = (None if str(each) in NO_STYLE else str(each) for each in (line.get_linestyle(), line.get_marker()))
    if hasattr(line, "_verts3d"):
        points = dict(zip("xyz", map(_numbers, line._verts3d)))
    else:
        points = _points(line, line.get_xydata(), line.get_transform())
    steps = None if line.get_drawstyle() == "default" else line.get_drawstyle()
    width = float(line.get_linewidth()) if style else None
    color = _color(line.get_color(), line.get_alpha())
    return _set(color=color, style=style, marker=marker, width=width, steps=steps, label=_label(line), **points)


def _corners(artist, path, transform):
    # type: (Any, Any, Any) -> Fields
    """Versions close an outline in different ways, so each corner counts once, in sorted order."""
    vertices = path.vertices if path.codes is None else path.vertices[path.codes != path.CLOSEPOLY]
    corners = sorted(set(map(tuple, numpy.round(vertices[numpy.isfinite(vertices).all(axis=1)], 9).tolist())))
    return _points(artist, corners, transform)


def _patch(patch):
    # type: (Any) -> tuple[str, Fields]
    looks = _set(color=_color(patch.get_facecolor()), hatch=patch.get_hatch(), label=_label(patch))
    if _is(patch, "Wedge"):
        apart = round(math.hypot(*patch.center), 6)
        return "wedges", _set(degrees=float(patch.theta2 - patch.theta1), radius=float(patch.r), apart=apart, **looks)
    transform = patch.get_data_transform()
    x_axis, y_axis = _axes_of(patch, transform)
    if _is(patch, "Rectangle") and x_axis and y_axis:
        x, y = _along(x_axis, [patch.get_x()])[0], _along(y_axis, [patch.get_y()])[0]
        width, height = _numbers([patch.get_width(), patch.get_height()])
        return "bars", dict(looks, x=x, y=y, width=width, height=height)
    return "shapes", dict(
        looks, **_corners(patch, patch.get_path().transformed(patch.get_patch_transform()), transform)
    )


def _mapped(artist):
    # type: (Any) -> Fields
    """For an artist whose colours stand for numbers."""
    data = artist.get_array()
    if data is None:
        return {}
    data = data if _is(artist, "_ImageBase") else data.ravel()
    scale = {"colormap": artist.get_cmap().name, "norm": type(artist.norm).__name__}
    return dict(
        scale, values=_numbers(data), range=_numbers([numpy.nan if n is None else n for n in artist.get_clim()])
    )


def _collection(collection):
    # type: (Any) -> tuple[str, Fields]
    looks = _mapped(collection) or _set(color=_colors(collection._facecolors) or _colors(collection._edgecolors))
    looks.update(_set(label=_label(collection)))
    if hasattr(collection, "_offsets3d"):
        return "points", dict(looks, **dict(zip("xyz", map(_numbers, collection._offsets3d))))
    if _is(collection, "PathCollection"):
        marker = [_numbers(numpy.round(path.vertices, 4)) for path in collection.get_paths()[:1]]
        looks.update(
            sizes=_numbers(collection.get_sizes()), marker="%08x" % (binascii.crc32(repr(marker).encode()) & 0xFFFFFFFF)
        )
        return "points", dict(looks, **_points(collection, collection.get_offsets(), collection.get_offset_transform()))
    if _is(collection, "QuadMesh"):
        return "images", dict(looks, **_points(collection, collection._coordinates, collection.get_transform()))
    for name in ("_faces", "_vec", "_segments3d"):
        if hasattr(collection, name):
            solid = getattr(collection, name)
            corners = solid[:3].T if name == "_vec" else numpy.concatenate([numpy.zeros((0, 3))] + list(solid))
            return "shapes", dict(looks, corners=_numbers(corners))
    outlines = [_corners(collection, path, collection.get_transform()) for path in collection.get_paths()]
    return "shapes", dict(looks, outlines=outlines)


def _image(image):
    # type: (Any) -> Fields
    return dict(_mapped(image), extent=_numbers(image.get_extent()), origin=image.origin)


def _note(text, is_placed=True):
    # type: (Any, bool) -> Fields
    if not is_placed:
        return {"text": _text(text.get_text())}
    if _is(text, "Annotation") and text.xycoords == "data" and text.axes:
        place = _points(text, [text.convert_xunits(text.xy[0]), text.convert_yunits(text.xy[1])], text.axes.transData)
    else:
        place = _points(text, text.get_unitless_position(), text._transform or text.get_transform())
    return {"text": _text(text.get_text()), "x": place["x"][0], "y": place["y"][0], "color": _color(text.get_color())}


def _legend(legend):
    # type: (Any) -> Any
    if not legend or not legend.get_visible():
        return None
    title = legend.get_title()
    entries = [_text(each.get_text()) for each in legend.get_texts()]
    return _set(
        entries=entries, title=_text(title.get_text()) if title.get_visible() and title.get_text() != "None" else ""
    )


def _ticks(axis):
    # type: (Any) -> Fields
    locator, formatter = axis.get_major_locator(), axis.get_major_formatter()
    names = getattr(axis.units, "_mapping", None)
    found = _set(categories=[_text(name) for name in names] if names else None)
    if type(locator).__name__ in ("FixedLocator", "NullLocator"):
        places = list(getattr(locator, "locs", ()))
        found["ticks"] = _along(axis, places) if places else []
        if type(formatter).__name__ in OWN_FORMATTERS and places:
            found["tick_labels"] = [_text(formatter(place, number)) for number, place in enumerate(places)]
    elif _is(formatter, "FixedFormatter"):
        found["tick_labels"] = list(map(_text, formatter.seq))
    elif type(formatter).__name__ in OWN_FORMATTERS + ("DateFormatter",):
        found["tick_format"] = _text(getattr(formatter, "fmt", type(formatter).__name__))
    return found


def _axis(axes, name):
    # type: (Any, str) -> Fields
    axis, limits = getattr(axes, name + "axis"), getattr(axes, "get_%slim" % name)()
    is_automatic = getattr(axes, "get_autoscale%s_on" % name)()
    found = _set(label=_text(axis.get_label_text()), scale=axis.get_scale(), **_ticks(axis))
    places = found.get("ticks")
    if isinstance(places, list) and places and isinstance(places[0], float):
        # `boxplot` set just these limits in older versions.
        is_automatic = is_automatic or tuple(limits) == (min(places) - 0.5, max(places) + 0.5)
    found.update(_set(limits=None if is_automatic else _along(axis, limits)))
    return dict(found, is_inverted=bool(limits[0] > limits[1]))


def _shown(artists):
    # type: (Any) -> list[Any]
    return [each for each in artists if each.get_visible()]


def _axes(axes):
    # type: (Any) -> Fields
    titles = [_text(axes.get_title(place)) for place in ("left", "center", "right")]
    found = _set(title=" ".join(filter(None, titles)), legend=_legend(axes.get_legend()), projection=axes.name)
    if getattr(axes, "get_subplotspec", lambda: None)():
        found["place"] = list(map(int, axes.get_subplotspec().get_topmost_subplotspec().get_geometry()[:3]))
    patches = [each for each in _shown(axes.patches) if not _is(each, "Shadow")]
    for kind, fields in list(map(_patch, patches)) + list(map(_collection, _shown(axes.collections))):
        found.setdefault(kind, []).append(fields)
    wedges = [each for each in patches if _is(each, "Wedge")]
    if wedges:
        found["first_angle"] = float(wedges[0].theta1)
    if not wedges and (axes.axison or hasattr(axes, "zaxis")):
        found.update({name + "_axis": _axis(axes, name) for name in "xyz" if hasattr(axes, name + "axis")})
    found.update(_set(images=found.get("images", []) + list(map(_image, _shown(axes.images)))))
    # The labels of a pie follow its wedges, in an order and with rounding errors that differ between versions.
    texts = [_note(each, is_placed=not wedges) for each in _shown(axes.texts) if each.get_text()]
    if wedges:
        texts.sort(key=lambda each: each["text"])
    tables = [
        [_text(cell.get_text().get_text()) for _, cell in sorted(each.get_celld().items())] for each in axes.tables
    ]
    insets = list(map(_axes, getattr(axes, "child_axes", ())))
    return dict(found, **_set(lines=list(map(_line, _shown(axes.lines))), texts=texts, tables=tables, insets=insets))


def _figure(figure):
    # type: (Any) -> Fields
    mapped = [each for axes in figure.axes for each in list(axes.images) + list(axes.collections)]
    bars = [each.colorbar.ax for each in mapped if getattr(each, "colorbar", None)]
    bars += [axes for axes in figure.axes if hasattr(axes, "_colorbar") and axes not in bars]
    return _set(
        axes=[_axes(axes) for axes in _shown(figure.axes) if axes not in bars],
        colorbars=[{"label": _text(axes.get_ylabel() or axes.get_xlabel())} for axes in figure.axes if axes in bars],
        texts=[_text(each.get_text()) for each in _shown(figure.texts)],
        legends=list(map(_legend, figure.legends)),
        images=list(map(_mapped, figure.images)),
    )


def described(artist):
    # type: (Any) -> Any
    readers = [("Figure", _figure), ("_AxesBase", _axes), ("Line2D", _line), ("Text", _note), ("Legend", _legend)]
    readers += [("AxesImage", _image), ("Patch", lambda each: _patch(each)[1])]
    readers += [("Collection", lambda each: _collection(each)[1])]
    return next((read(artist) for name, read in readers if _is(artist, name)), {})

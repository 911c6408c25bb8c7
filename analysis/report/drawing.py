"""The elements of a figure that is written straight to SVG. Lengths are in points, from the top left."""

from xml.etree.ElementTree import Element, SubElement

from .figures import WIDTH_IN

WIDTH_PT = 72 * WIDTH_IN


def new_drawing() -> Element:
    namespaces = {"xmlns": "http://www.w3.org/2000/svg", "xmlns:xlink": "http://www.w3.org/1999/xlink"}
    return Element("svg", namespaces | {"font-family": "'DejaVu Sans', Verdana, Arial, sans-serif"})


def height_pt(figure: Element) -> float:
    return float(figure.attrib["height"].removesuffix("pt"))


def set_height(figure: Element, height_pt: float) -> None:
    figure.attrib |= {"width": f"{WIDTH_PT:g}pt", "height": f"{height_pt:g}pt"}
    figure.set("viewBox", f"0 0 {WIDTH_PT:g} {height_pt:g}")


def add(figure: Element, tag: str, **attributes: str | float) -> Element:
    texts = {name: one if isinstance(one, str) else f"{one:.1f}" for name, one in attributes.items()}
    return SubElement(figure, tag, texts)


def add_line(figure: Element, start: tuple[float, float], end: tuple[float, float], colour: str) -> None:
    line = add(figure, "line", x1=start[0], y1=start[1], x2=end[0], y2=end[1], stroke=colour)
    line.set("stroke-width", "0.8")


def add_text(
    figure: Element, text: str, x_pt: float, middle_pt: float, size_pt: float = 9, anchor: str = "start"
) -> Element:
    element = add(figure, "text", x=x_pt, y=middle_pt + 0.35 * size_pt)
    element.attrib |= {"font-size": f"{size_pt:g}", "text-anchor": anchor}
    element.text = text
    return element


def add_picture(figure: Element, url: str, x_pt: float, y_pt: float, size_pt: tuple[float, float]) -> None:
    picture = add(figure, "image", x=x_pt, y=y_pt, width=size_pt[0], height=size_pt[1])
    picture.set("xlink:href", url)  # drawing programs know only this older name

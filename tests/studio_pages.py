"""Opens the studio's pages in a browser."""

from contextlib import contextmanager

from adgaze.studio.server import Studio


@contextmanager
def studio_at(folder, page, port=0, **query):
    """Yields the address of a study's page. A studio with the same port finds the browser's drafts."""
    studio = Studio()
    opened = studio.open(folder)
    with studio.serving(port) as address:
        yield address + opened.page(page, **query)


@contextmanager
def window(browser, size=(1280, 720)):
    """Yields a browser context, whose tabs share drafts. An uncaught error in any of them fails the test."""
    context = browser.new_context(viewport={"width": size[0], "height": size[1]})
    errors = []
    context.on("weberror", lambda event: errors.append(event.error))
    try:
        yield context
    finally:
        context.close()
    assert errors == []

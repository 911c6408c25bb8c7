"""A feed as the browser lays it out: the app, each post and the end, measured once as surrounds."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ....configs.blocks.feed import FeedBlock
from ....configs.study import Study
from ....core.screen import Rect
from ...web.site_server import PageRequest
from ...web.view import View
from ..creatives import creative_spec, fitted_px
from ..layers import centred, moved
from ..surrounds import Surround, photograph
from .captions import PostText
from .posts import Post

# The parts of a post that are layers of their own, which makes them regions of an ad.
POST_REGIONS = ("post header", "post button", "post actions", "post caption")


class LaidPost(NamedTuple):
    post: Post
    surround: Surround
    # What site/feed_markup.js makes it from.
    markup: dict[str, Any]

    def card_rect(self, at: int) -> Rect:
        """Counted from the post's corner, while this card is the one that shows."""
        media = self.surround.parts["media"]
        width, height = fitted_px(self.post.cards[at], media[2:])
        # Rounding must not leave a dark hairline beside a card that has the post's shape.
        if width * height > 0.99 * media.width * media.height:
            width, height = round(media.width), round(media.height)
        return centred((width, height), media)


class FeedLayout(NamedTuple):
    view: View
    app: Surround
    # By id.
    posts: dict[str, LaidPost]
    end: Surround
    # What all of site/feed_markup.js needs.
    look: dict[str, Any]

    @property
    def window(self) -> Rect:
        """Where the posts move, on the screen in CSS pixels."""
        return moved(self.app.parts["window"], self.view.viewport.x, self.view.viewport.y)

    def surrounds(self, order: Sequence[str]) -> list[Surround]:
        return [self.app, *(self.posts[post].surround for post in order), self.end]


def lay_out(
    study: Study,
    block: FeedBlock,
    view: View,
    program: Path | None,
    request: Callable[..., PageRequest],
    posts: Sequence[Post],
    words: Mapping[str, PostText],
) -> FeedLayout:
    """`request` makes a request to site/feed.js from keywords."""
    texts = block.texts.model_dump(exclude={"instructions", "how_to_scroll", "how_to_drag", "how_to_swipe"})
    look = {"style": block.style, "texts": texts}
    markups = [_markup(post, words[post.id]) for post in posts]
    pieces = [{"piece": "app"}, {"piece": "end"}, *({"piece": "post", "post": one} for one in markups)]
    app, end, *surrounds = photograph(study, view, program, [request(**look, **piece) for piece in pieces])
    laid = {
        post.id: LaidPost(post, surround, markup)
        for post, surround, markup in zip(posts, surrounds, markups, strict=True)
    }
    return FeedLayout(view, app, laid, end, look)


def _markup(post: Post, words: PostText) -> dict[str, Any]:
    width, height = post.cards[0].size_px
    return words._asdict() | {"aspect": width / height, "count": len(post.cards)}


def feed_spec(
    study: Study, layout: FeedLayout, order: Sequence[str], files: dict[str, Path]
) -> dict[str, Any]:
    """What site/feed.js needs to show these posts. Their files are added to `files`."""
    posts = []
    for laid in (layout.posts[post] for post in order):
        cards = [
            creative_spec(study, files, card, laid.card_rect(at)[2:], layout.view.scale)
            for at, card in enumerate(laid.post.cards)
        ]
        posts.append(laid.markup | {"surround": laid.surround.id, "is_ad": laid.post.is_ad, "cards": cards})
    return layout.look | {"app": layout.app.id, "end": layout.end.id, "posts": posts}

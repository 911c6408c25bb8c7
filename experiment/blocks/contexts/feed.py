"""Ads among the posts of a social app, which is scrolled or swiped."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

from typing_extensions import override

from ....configs.blocks.feed import FeedBlock
from ....configs.rig import Rig
from ....core.errors import UserError
from ....core.words import counted
from ....stimuli.contexts.feed.captions import PostText, caption_files, post_words, stray_text_files
from ....stimuli.contexts.feed.layout import FeedLayout, feed_spec, lay_out
from ....stimuli.contexts.feed.posts import Post, feed_posts
from ....stimuli.contexts.feed.virtual import VirtualFeed
from ....stimuli.contexts.surrounds import keep_surrounds
from ....stimuli.stimulus import Stimulus
from ....stimuli.web.site_server import PageRequest
from ...screen.stage import Stage
from ...session.findings import Finding
from ...simulated.feed_reader import FeedReader
from ..protocol import Assignment, Request, Trial, instructions, paragraphs, require_present
from ..versions import own_ads
from .protocol import ContextProtocol, log_placed

# All are loaded before the feed shows, so that none is late.
MAX_POSTS = 200
_USUAL_POST_S = {"posts": 4, "shorts": 7}


class FeedProtocol(ContextProtocol[FeedBlock]):
    @cached_property
    def _posts(self) -> dict[str, Post]:
        return {post.id: post for post in feed_posts(self.block)}

    @cached_property
    def _words(self) -> dict[str, PostText]:
        versions = {one.id: one.ad for one in self._ads if one.version}
        return post_words(self.block, list(self._posts.values()), versions)

    @property
    def _ads(self) -> list[Stimulus]:
        """Each by its first card."""
        return [self.stimuli[post.id] for post in self._posts.values() if post.is_ad]

    @property
    def _ordinary(self) -> list[str]:
        return [post.id for post in self._posts.values() if not post.is_ad]

    def _layout(self, rig: Rig) -> FeedLayout:
        view = self.view(rig.screen.geometry)
        posts = list(self._posts.values())
        request = partial(self.request, view, "feed.js", {})
        return lay_out(self.study, self.block, view, rig.browser.path, request, posts, self._words)

    @override
    def files(self) -> list[Path]:
        return [*super().files(), *caption_files(list(self._posts.values()))]

    @override
    def prepare(self, rig: Rig, live: bool) -> None:
        self._require_enough()
        layout = self._layout(rig)
        if live:
            cards = [
                (card, laid.card_rect(at)[2:])
                for laid in layout.posts.values()
                for at, card in enumerate(laid.post.cards)
            ]
            self.prepare_creatives(rig, cards)

    def _most_ads(self) -> int:
        """The most places that anyone's ads take. A version of several files takes one for each."""
        places = []
        for files in own_ads(self.block, self._ads):
            files_by_version = Counter(self.stimuli[one].version for one in files)
            places.append(max(files_by_version.values()))
        places.sort(reverse=True)
        return sum(places[: self.block.ads_per_person])

    def _require_enough(self) -> None:
        block, place = self.block, self.study.place_of(self.block)
        ads = len(own_ads(block, self._ads))
        posts = len(self._ordinary)
        for name, count, wanted in (
            ("ads", ads, block.ads_per_person),
            ("posts", posts, block.posts_per_person),
        ):
            if not count:
                places = " or ".join(map(str, getattr(block, name)))
                raise UserError(f"{place}: there are no {name} in {places}. Put pictures or videos there.")
            if (wanted or 0) > count:
                raise UserError(
                    f"{place}: {name}_per_person is more than the {count} that one person can see."
                )
        # From here on, those of one person.
        ads = self._most_ads()
        posts = block.posts_per_person or posts
        needed = block.ad_places(ads)[-1] - ads
        if needed > posts:
            raise UserError(
                f"{place}: placing {counted(ads, 'ad')} takes {counted(needed, 'ordinary post')}, and each "
                f"person gets {posts}. Add posts, or lower first_ad, posts_between or ads_per_person."
            )
        if ads + posts > MAX_POSTS:
            raise UserError(
                f"{place}: a feed of {ads + posts} posts is over the limit of {MAX_POSTS}. "
                "Set posts_per_person, or make two blocks of it."
            )

    @override
    def check(self, rig: Rig) -> Iterator[Finding]:
        yield from super().check(rig)
        block, ads = self.block, self._most_ads()
        count = ads + (block.posts_per_person or len(self._ordinary))
        places = block.ad_places(ads)
        text = f"The feed '{block.name}' has {count} posts, with ads at {', '.join(map(str, places))}."
        yield Finding("ok", text)
        if unnamed := dict.fromkeys(words.account for words in self._words.values() if words.is_unnamed):
            yield Finding(
                "warning",
                f"Some ads of '{block.name}' are posted under their files' names ({', '.join(unnamed)}). "
                "Give each an account under the block's captions, or in a captions.csv beside them.",
            )
        folders = [place for place in (*block.ads, *block.posts) if place.is_dir()]
        for path in stray_text_files(list(self._posts.values()), folders):
            yield Finding("warning", f"{path} is not shown. A caption's file has the name of its post.")

    @override
    def assign(self, request: Request) -> Assignment:
        block = self.block
        dealt = self.deal(own_ads(block, self._ads, request.hidden), block.ads_per_person, request)
        ads = [post for ad in dealt for post in ad]
        posts = self._ordinary
        if block.shuffle_posts:
            posts = [posts[at] for at in request.rng.permutation(len(posts))]
        posts = posts[: block.posts_per_person]
        for place, ad in zip(block.ad_places(len(ads)), ads, strict=True):
            posts.insert(place - 1, ad)
        return {"posts": posts}

    @override
    def plan(self, assignment: Assignment) -> Iterator[Trial]:
        block, order = self.block, assignment["posts"]
        require_present(order, self._posts)
        texts = block.texts
        if block.style == "shorts":
            how_to_move = texts.how_to_swipe
        elif block.device == "mobile":
            how_to_move = texts.how_to_drag
        else:
            how_to_move = texts.how_to_scroll
        yield instructions("text", paragraphs(texts.instructions, how_to_move))
        browsing = Trial(
            "feed",
            "exposure",
            "feed",
            run=partial(self._browse, order=order),
            checks_drift=True,
            expected_s=min(_USUAL_POST_S[block.style] * len(order), block.limit_s),
        )
        yield browsing
        yield from self.questions(browsing, [[post] for post in order if self._posts[post].is_ad])

    def _page_request(self, layout: FeedLayout, order: Sequence[str]) -> PageRequest:
        files: dict[str, Path] = {}
        spec = feed_spec(self.study, layout, order, files)
        return self.request(layout.view, "feed.js", files, sound=self.block.has_sound, **spec)

    def _browse(self, stage: Stage, order: Sequence[str]) -> None:
        layout = self._layout(stage.rig)
        if stage.recording:
            keep_surrounds(self.study, layout.surrounds(order))
        place = "feed" if self.block.style == "posts" else "shorts"
        for position, post_id in enumerate(order, 1):
            post = self._posts[post_id]
            if post.is_ad:
                log_placed(stage, [card.id for card in post.cards], position, place)
        visit = self.visit(
            stage, partial(self._page_request, layout, order), partial(VirtualFeed, layout, order)
        )
        person = stage.participant
        self.run_visit(visit, FeedReader(visit, person, layout, order).read if person else None)

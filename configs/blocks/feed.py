"""A block that shows ads among the posts of a social app."""

from typing import Literal

from pydantic import Field
from typing_extensions import override

from ..model import Label, Labels, Model, StudyPaths
from .context import ContextBlock


class FeedTexts(Model):
    instructions: str = Field(
        default="You will now see a social media feed. Browse it as you would at home.",
        title="Instructions",
        description="Shown before the feed.",
    )
    how_to_scroll: str = Field(
        default="Scroll down to see more. Press the button at the end when you have finished.",
        title="How to scroll",
        description="Added to the instructions on the desktop.",
    )
    how_to_drag: str = Field(
        default="Drag the feed up to see more. Press the button at the end when you have finished.",
        title="How to drag",
        description="Added to the instructions on the phone.",
    )
    how_to_swipe: str = Field(
        default="Drag a video up to get the next. Press the button at the end when you have finished.",
        title="How to swipe",
        description="Added to the instructions for short videos.",
    )
    app: str = Field(default="Larkspot", title="App's name", description="Stands at the top of the app.")
    menu: tuple[str, str, str, str, str] = Field(
        default=("Home", "Search", "Create", "Messages", "Profile"),
        title="Menu",
        description="Five words beside the app's icons. They lead nowhere.",
    )
    suggestions: str = Field(
        default="People you may know", title="Suggestions", description="Heads the desktop's side column."
    )
    follow: str = Field(default="Follow", title="Follow", description="Stands beside each suggestion.")
    accounts: Labels = Field(
        default=[
            *("Mara Lindqvist", "Tom Okafor", "Priya Raman", "Jonas Weber", "Elena Costa", "Sam Whitlock"),
            *("Yuki Mori", "Amir Haddad", "Nell Barrow", "Diego Fuentes", "Ines Duarte", "Callum Reid"),
        ],
        min_length=1,
        title="Accounts",
        description="Made-up names, for the suggestions and for posts that are given none.",
    )
    age: str = Field(
        default="{hours} h ago", title="Age of a post", description="{hours} becomes a made-up number."
    )
    sponsored: str = Field(default="Sponsored", title="Ad label", description="Stands under an ad's name.")
    button: str = Field(
        default="Learn more", title="Ad button", description="Stands under an ad. Empty leaves it out."
    )
    end: str = Field(default="That's all for now", title="End", description="Stands after the last post.")
    finish: str = Field(default="I have finished", title="Finish button", description="Ends the feed.")


class PostWords(Model):
    account: str = Field(default="", title="Account", description="Who posted it, such as the advertiser.")
    caption: str = Field(default="", max_length=5000, title="Caption", description="The text of the post.")
    label: str = Field(
        default="", title="Label", description="Under the account, such as Sponsored. Type none for no label."
    )
    button: str = Field(default="", title="Button", description="Such as Shop now. Type none for no button.")
    likes: str = Field(default="", title="Likes", description="By default a made-up number. Or type none.")


class FeedBlock(ContextBlock):
    """Ads among the posts of a social app, which is scrolled or swiped."""

    kind: Literal["feed"] = "feed"
    style: Literal["posts", "shorts"] = Field(
        default="posts",
        title="Style",
        description="Posts that scroll, or short videos that fill the window and are swiped one by one.",
    )
    device: Literal["desktop", "mobile"] = Field(
        default="mobile",
        title="Device",
        description="The whole screen, or a phone-sized window in its middle.",
    )
    posts: StudyPaths = Field(
        min_length=1,
        title="Posts",
        description="A folder of the ordinary posts: pictures, videos, and a folder for each carousel.",
    )
    ads: StudyPaths = Field(
        min_length=1,
        title="Ads",
        description="A folder of the ads: pictures, videos, and a folder for each carousel.",
    )
    captions: dict[Label, PostWords] = Field(
        default={},
        title="Captions",
        description="The words around an ad or a post, by its name. They replace any from files beside it.",
    )
    first_ad: int = Field(
        default=3, ge=1, le=200, title="Place of the first ad", description="1 is the top of the feed."
    )
    posts_between: int = Field(
        default=3,
        ge=0,
        le=200,
        title="Posts between ads",
        description="How many ordinary posts part two ads.",
    )
    ads_per_person: int | None = Field(
        default=None,
        ge=1,
        title="Ads per person",
        description="Show each person only this many. By default everyone gets all.",
    )
    posts_per_person: int | None = Field(
        default=None,
        ge=1,
        title="Posts per person",
        description="Show each person only this many ordinary posts. By default everyone gets all.",
    )
    shuffle_posts: bool = Field(
        default=True,
        title="Shuffle the posts",
        description="Each person gets the ordinary posts in an order of their own, rather than by file name.",
    )
    sound: bool | None = Field(
        default=None,
        title="Sound",
        description="Whether videos start with sound. By default short videos do, and those in posts do not.",
    )
    texts: FeedTexts = Field(
        default=FeedTexts(), title="Texts", description="The instructions, and the words of the app."
    )

    @property
    @override
    def has_sound(self) -> bool:
        return self.style == "shorts" if self.sound is None else self.sound

    def ad_places(self, count: int) -> list[int]:
        """Of this many ads, counted from 1 among all the posts."""
        return [self.first_ad + number * (self.posts_between + 1) for number in range(count)]

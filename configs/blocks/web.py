"""A block of web pages, which `[web]` is short for, and its article files."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Field, model_validator

from ..model import Model, StudyPath
from .common import StimulusBlock
from .experience import Experience

PAGE_RATINGS = ("satisfied", "predictable", "fast")
AD_RATINGS = ("useful", "annoying", "trustworthy", "pleasing", "distracting", "inappropriate", "creepy")
DEMOGRAPHICS = ("age", "gender", "attitude", "employment", "income")

Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
# Always from least to most, so that a stored 5 means the most of what the question names.
FivePoints = tuple[str, str, str, str, str]
Options = Annotated[tuple[str, ...], Field(min_length=2, max_length=9)]
CssScale = Annotated[
    float | None,
    Field(
        ge=0.5,
        le=4,
        title="Scale",
        description="Screen pixels to one CSS pixel. By default it follows from the screen's size.",
    ),
]
PhoneSize = Annotated[
    tuple[Annotated[int, Field(ge=320, le=1000)], Annotated[int, Field(ge=480, le=1400)]],
    Field(title="Phone size", description="Width and height of its window, in CSS pixels."),
]


class WebTexts(Model):
    photosensitivity: str = Field(
        default=(
            "Some pages in this study contain moving or flashing pictures.\n\n"
            "Have you ever had a seizure, or been made unwell by flashing lights or pictures?"
        ),
        title="Photosensitivity question",
        description="Asked with the consent if any ad moves.",
    )
    photosensitivity_options: tuple[str, str] = Field(
        default=("No", "Yes, or I am not sure"),
        title="Photosensitivity answers",
        description="No first. The second ends the session.",
    )
    attitude: str = Field(
        default="On the whole, advertising on the web is a good thing.",
        title="Attitude question",
        description="A background question.",
    )
    attitude_options: FivePoints = Field(
        default=("Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree"),
        title="Attitude scale",
        description="From least to most agreement.",
    )
    employment: str = Field(
        default="Which of these describes you best?",
        title="Employment question",
        description="A background question.",
    )
    employment_options: Options = Field(
        default=("In work", "Out of work", "Studying", "Retired", "Something else"),
        title="Employment answers",
        description="In any order.",
    )
    income: str = Field(
        default="About how much does your household earn in a year, before tax?",
        title="Income question",
        description="A background question.",
    )
    income_options: Options = Field(
        default=(
            *("Under $30,000", "$30,000 to $49,999", "$50,000 to $99,999", "$100,000 to $149,999"),
            *("$150,000 or more", "I prefer not to say"),
        ),
        title="Income answers",
        description="In any order.",
    )
    instructions: str = Field(
        default=(
            "You are about to visit a local news site. Read each article as you would at home, "
            "and press the button at its end when you have finished.\n\nA few questions follow each article."
        ),
        title="Instructions",
        description="Shown before the first page.",
    )
    phone_instructions: str = Field(
        default="The site appears on a phone. Drag the page up and down to scroll.",
        title="Phone instructions",
        description="Added where the site appears on a phone.",
    )
    satisfied: str = Field(
        default="All in all, how do you feel about your visit to that page?",
        title="Rating: satisfied",
        description="Asked about each page.",
    )
    satisfied_options: FivePoints = Field(
        default=(
            "Very dissatisfied",
            "Somewhat dissatisfied",
            "Neither",
            "Somewhat satisfied",
            "Very satisfied",
        ),
        title="Satisfaction scale",
        description="From least to most.",
    )
    predictable: str = Field(
        default="How predictable was the way that page behaved?",
        title="Rating: predictable",
        description="Asked about each page.",
    )
    fast: str = Field(
        default="How fast did that page feel?", title="Rating: fast", description="Asked about each page."
    )
    screenshot: str = Field(
        default="These questions are about the advertising outlined in red.",
        title="Screenshot caption",
        description="Stands above the picture of the ads.",
    )
    useful: str = Field(
        default="How useful did you find this advertising?",
        title="Rating: useful",
        description="Asked about each page's ads.",
    )
    annoying: str = Field(
        default="How annoying did you find it?",
        title="Rating: annoying",
        description="Asked about each page's ads.",
    )
    trustworthy: str = Field(
        default="How trustworthy did it seem?",
        title="Rating: trustworthy",
        description="Asked about each page's ads.",
    )
    pleasing: str = Field(
        default="How pleasing was it to look at?",
        title="Rating: pleasing",
        description="Asked about each page's ads.",
    )
    distracting: str = Field(
        default="How distracting was it?",
        title="Rating: distracting",
        description="Asked about each page's ads.",
    )
    inappropriate: str = Field(
        default="How inappropriate did it seem?",
        title="Rating: inappropriate",
        description="Asked about each page's ads.",
    )
    creepy: str = Field(
        default="How creepy did it seem?", title="Rating: creepy", description="Asked about each page's ads."
    )
    rating_options: FivePoints = Field(
        default=("Not at all", "Slightly", "Moderately", "Very", "Extremely"),
        title="Rating scale",
        description="From least to most, for every rating but satisfaction.",
    )
    least: str = Field(
        default="Think back to the advertising on these pages. Which did you like LEAST?",
        title="Least liked",
        description="The first question of the ranking.",
    )
    most: str = Field(
        default="And which did you like MOST?",
        title="Most liked",
        description="The second question of the ranking.",
    )

    def options_of(self, rating: str) -> Sequence[str]:
        return self.satisfied_options if rating == "satisfied" else self.rating_options


class Site(Model):
    """The words around the articles."""

    language: str = Field(
        default="en", title="Language", description='Its code, such as "de", by which words are hyphenated.'
    )
    name: str = Field(default="The Alder Valley Post", title="Name", description="The site's masthead.")
    tagline: str = Field(
        default="Independent local news since 1911", title="Tagline", description="Stands under the name."
    )
    sections: list[str] = Field(
        default=["News", "Community", "Schools", "Business", "Environment", "Sport", "What's on"],
        title="Sections",
        description="The words of the menu.",
    )
    weather: str = Field(
        default="Today 14°, bright spells", title="Weather", description="A line in the header."
    )
    stories_title: str = Field(
        default="Most read", title="Title of the stories", description="Heads the list of other stories."
    )
    stories: list[str] = Field(
        default=[
            "Station Road to close for two weekends of resurfacing",
            "Saturday market adds ten stalls for the summer",
            "Rowing club's juniors take regional title",
            "New timetable brings a later last train",
            "Leisure centre pool reopens after repairs",
        ],
        title="Other stories",
        description="Headlines that lead nowhere.",
    )
    footer: list[str] = Field(
        default=["About us", "Contact the newsroom", "Corrections", "Privacy"],
        title="Footer",
        description="The words at the foot of each page.",
    )
    advertisement: str = Field(default="Advertisement", title="Ad label", description="Marks an ad as one.")
    finish: str = Field(default="I have finished reading", title="Finish button", description="Ends a page.")
    close: str = Field(default="Close ×", title="Close button", description="Dismisses an ad.")
    skip: str = Field(
        default="Skip ad »", title="Skip button", description="Dismisses an ad before or after the article."
    )
    countdown: str = Field(
        default="Wait {seconds} s", title="Countdown", description="{seconds} becomes the time that is left."
    )
    loading: str = Field(
        default="Loading…", title="Loading sign", description="Shown while an ad holds up the text."
    )


class Article(Model):
    section: str = Field(default="", title="Section", description="Stands above the headline.")
    headline: str = Field(min_length=1, title="Headline", description="The article's title.")
    summary: str = Field(default="", title="Summary", description="Stands under the headline.")
    byline: str = Field(default="", title="Byline", description="Who wrote it.")
    picture: StudyPath | None = Field(default=None, title="Picture", description="Stands above the text.")
    caption: str = Field(default="", title="Caption", description="Stands under the picture.")
    text: str = Field(max_length=30_000, title="Text", description="An empty line starts a new paragraph.")
    question: str = Field(title="Question", description="Tests whether the article was read.")
    options: Options = Field(title="Options", description="The answers to choose from.")
    answer: str = Field(title="Right answer", description="One of the options.")

    @property
    def paragraphs(self) -> list[str]:
        lines = "\n".join(line.strip() for line in self.text.splitlines())
        return [" ".join(block.split()) for block in lines.split("\n\n") if block.strip()]

    @model_validator(mode="after")
    def _check(self) -> "Article":
        if self.options.count(self.answer) != 1:
            raise ValueError("the right answer must repeat exactly one of the options.")
        if len(self.paragraphs) < 4:
            raise ValueError("text needs at least four paragraphs, with an empty line between them.")
        return self


class WebBlock(StimulusBlock):
    for_analysis: ClassVar = {"anchors", "model", "rescale"}

    kind: Literal["web"] = "web"
    experiences: Names = Field(
        min_length=1,
        title="Experiences",
        description='Their names. "desktop" and "mobile" stand for all the built-in ones of that device.',
    )
    own: dict[str, Experience] = Field(default={}, title="Own experiences", description="By name.")
    articles: StudyPath = Field(title="Articles", description="A folder with a TOML file for each article.")
    creatives: StudyPath = Field(
        title="Advertisers", description="A folder with a folder of pictures for each advertiser."
    )
    design: Literal["multi", "single"] = Field(
        default="multi",
        title="Design",
        description="Four pages and a ranking for each person, or a single page.",
    )
    assignment: Literal["balanced", "stages", "phase2", "adaptive"] = Field(
        default="balanced",
        title="Assignment",
        description="How the three experiences of each person are chosen.",
    )
    planned_participants: int | None = Field(
        default=None, ge=1, title="Planned participants", description="Needed for assignment in stages."
    )
    old: Names = Field(
        default=[], title="Ranked experiences", description="For phase 2: those that are ranked already."
    )
    earlier_rankings: StudyPath | None = Field(
        default=None,
        title="Earlier rankings",
        description="For phase 2: their rankings.csv, if it is another study's.",
    )
    anchors: tuple[str, str] | None = Field(
        default=None, title="Anchors", description="The experiences pinned to the scores 1 and 5."
    )
    model: Literal["bradley-terry", "plackett-luce"] = Field(
        default="bradley-terry",
        title="Ranking model",
        description="How the rankings are joined into one scale.",
    )
    rescale: Literal["ability", "worth"] = Field(
        default="ability", title="Rescale", description="What is stretched to run from 1 to 5."
    )
    demographics: list[Literal["age", "gender", "attitude", "employment", "income"]] = Field(
        default=list(DEMOGRAPHICS),  # type: ignore[assignment]
        title="Background questions",
        description="Asked before the first page.",
    )
    reading_limit_s: float = Field(
        default=900,
        ge=5,
        le=3600,
        title="Reading limit (s)",
        description="A page ends by itself after this long.",
    )
    scale: CssScale = None
    phone_px: PhoneSize = (390, 844)
    site: Site = Field(default=Site(), title="Site", description="The words around the articles.")
    texts: WebTexts = Field(
        default=WebTexts(), title="Texts", description="The wording of the instructions and questions."
    )

    @model_validator(mode="after")
    def _check(self) -> "WebBlock":
        if self.design == "single" and self.assignment != "balanced":
            raise ValueError("the single-ad design has no triples to choose. Remove assignment.")
        if self.assignment == "stages" and not self.planned_participants:
            raise ValueError("assignment = 'stages' needs planned_participants.")
        if self.assignment == "phase2" and not self.old:
            raise ValueError("assignment = 'phase2' needs old, the experiences that are ranked already.")
        if self.anchors and self.anchors[0] == self.anchors[1]:
            raise ValueError("anchors are two different experiences: the one for 1, then the one for 5.")
        return self

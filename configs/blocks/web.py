"""A block of web pages, which `[web]` is short for, and its article files."""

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


class WebTexts(Model):
    photosensitivity: str = (
        "Some pages in this study contain moving or flashing pictures.\n\n"
        "Have you ever had a seizure, or been made unwell by flashing lights or pictures?"
    )
    photosensitivity_options: tuple[str, str] = ("No", "Yes, or I am not sure")
    attitude: str = "On the whole, advertising on the web is a good thing."
    attitude_options: FivePoints = ("Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree")
    employment: str = "Which of these describes you best?"
    employment_options: Options = ("In work", "Out of work", "Studying", "Retired", "Something else")
    income: str = "About how much does your household earn in a year, before tax?"
    income_options: Options = (
        *("Under $30,000", "$30,000 to $49,999", "$50,000 to $99,999", "$100,000 to $149,999"),
        *("$150,000 or more", "I prefer not to say"),
    )
    instructions: str = (
        "You are about to visit a local news site. Read each article as you would at home, "
        "and press the button at its end when you have finished.\n\nA few questions follow each article."
    )
    phone_instructions: str = "The site appears on a phone. Drag the page up and down to scroll."
    satisfied: str = "All in all, how do you feel about your visit to that page?"
    satisfied_options: FivePoints = (
        *("Very dissatisfied", "Somewhat dissatisfied", "Neither", "Somewhat satisfied", "Very satisfied"),
    )
    predictable: str = "How predictable was the way that page behaved?"
    fast: str = "How fast did that page feel?"
    screenshot: str = "These questions are about the advertising outlined in red."
    useful: str = "How useful did you find this advertising?"
    annoying: str = "How annoying did you find it?"
    trustworthy: str = "How trustworthy did it seem?"
    pleasing: str = "How pleasing was it to look at?"
    distracting: str = "How distracting was it?"
    inappropriate: str = "How inappropriate did it seem?"
    creepy: str = "How creepy did it seem?"
    rating_options: FivePoints = ("Not at all", "Slightly", "Moderately", "Very", "Extremely")
    least: str = "Think back to the advertising on these pages. Which did you like LEAST?"
    most: str = "And which did you like MOST?"


class Site(Model):
    """The words around the articles."""

    language: str = "en"
    name: str = "The Alder Valley Post"
    tagline: str = "Independent local news since 1911"
    sections: list[str] = ["News", "Community", "Schools", "Business", "Environment", "Sport", "What's on"]
    weather: str = "Today 14°, bright spells"
    stories_title: str = "Most read"
    stories: list[str] = [
        "Station Road to close for two weekends of resurfacing",
        "Saturday market adds ten stalls for the summer",
        "Rowing club's juniors take regional title",
        "New timetable brings a later last train",
        "Leisure centre pool reopens after repairs",
    ]
    footer: list[str] = ["About us", "Contact the newsroom", "Corrections", "Privacy"]
    advertisement: str = "Advertisement"
    finish: str = "I have finished reading"
    close: str = "Close ×"
    skip: str = "Skip ad »"
    countdown: str = "Wait {seconds} s"
    loading: str = "Loading…"


class Article(Model):
    section: str = ""
    headline: str = Field(min_length=1)
    summary: str = ""
    byline: str = ""
    picture: StudyPath | None = None
    caption: str = ""
    # An empty line starts a new paragraph.
    text: str = Field(max_length=30_000)
    question: str
    options: Options
    answer: str

    @property
    def paragraphs(self) -> list[str]:
        lines = "\n".join(line.strip() for line in self.text.splitlines())
        return [" ".join(block.split()) for block in lines.split("\n\n") if block.strip()]

    @model_validator(mode="after")
    def _check(self) -> "Article":
        if self.options.count(self.answer) != 1:
            raise ValueError("answer must repeat exactly one of the options.")
        if len(self.paragraphs) < 4:
            raise ValueError("text needs at least four paragraphs, with an empty line between them.")
        return self


class WebBlock(StimulusBlock):
    for_analysis: ClassVar = {"anchors", "model", "rescale"}

    kind: Literal["web"] = "web"
    # Names of experiences. "desktop" and "mobile" stand for all the built-in ones of that device.
    experiences: Names = Field(min_length=1)
    own: dict[str, Experience] = {}
    # A folder with a TOML file for each article, and one with a folder of pictures for each advertiser.
    articles: StudyPath
    creatives: StudyPath
    design: Literal["multi", "single"] = "multi"
    assignment: Literal["balanced", "stages", "phase2", "adaptive"] = "balanced"
    planned_participants: int | None = Field(default=None, ge=1)
    # For phase 2: the experiences that are ranked already, and their rankings.csv if it is another study's.
    old: Names = []
    earlier_rankings: StudyPath | None = None
    # The experiences pinned to the scores 1 and 5.
    anchors: tuple[str, str] | None = None
    model: Literal["bradley-terry", "plackett-luce"] = "bradley-terry"
    rescale: Literal["ability", "worth"] = "ability"
    demographics: list[Literal["age", "gender", "attitude", "employment", "income"]] = Field(
        default=list(DEMOGRAPHICS)  # type: ignore[assignment]
    )
    reading_limit_s: float = Field(default=900, ge=5, le=3600)
    # Screen pixels to one CSS pixel. By default it follows from the size of the screen.
    scale: float | None = Field(default=None, ge=0.5, le=4)
    phone_px: tuple[Annotated[int, Field(ge=320, le=1000)], Annotated[int, Field(ge=480, le=1400)]] = (
        390,
        844,
    )
    site: Site = Site()
    texts: WebTexts = WebTexts()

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

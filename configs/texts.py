"""What participants read in every study. The `[texts]` table of study.toml replaces any of it."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from .model import Label, Model

_MOST_KEYS_IN_A_ROW = 16


def keys_in(row: str) -> list[str]:
    """One for each character or, in a row with spaces, for each group of characters between them."""
    return row.split() if " " in row else list(row)


def _fitting_row(row: str) -> str:
    if len(keys_in(row)) > _MOST_KEYS_IN_A_ROW:
        raise ValueError(f"a row of the keyboard has room for {_MOST_KEYS_IN_A_ROW} keys. Divide '{row}'.")
    return row


class Texts(Model):
    consent: str = Field(
        default="In this study we record your answers and, with any sensors in use, where you look and your "
        "pulse. They are stored under a code, not under your name.\n\n"
        "You may stop at any time without giving a reason, and you may ask us to delete your data.\n\n"
        "Do you agree to take part?",
        title="Consent",
        description="The first screen. Nothing is stored until it is agreed to.",
    )
    flashing: str = Field(
        default="Some of the videos contain flashing images. Please do not take part if you have epilepsy, "
        "or if flashing lights have ever made you unwell.\n\nDo you still agree to take part?",
        title="Warning of flashing",
        description="Asked only if a video is over the limits on flashing.",
    )
    consent_options: tuple[str, str] = Field(
        default=("I agree", "I do not agree"), title="Answers to the consent", description="Yes, then no."
    )
    declined: str = Field(
        default="Thank you. Nothing has been recorded. Please tell the researcher.",
        title="Declined",
        description="For someone who does not consent.",
    )
    screened_out: str = Field(
        default="Thank you for your answers. That is all that we need from you for this study.\n\n"
        "Please tell the researcher that you have finished.",
        title="Screened out",
        description="For someone whose session a screener or a quota ends. It should not say which did.",
    )
    last_chance: str = Field(
        default="Thank you. Continue if your answers are right, or go back to change them.",
        title="Last chance",
        description="After a block of questions that can end the session, before its answers count.",
    )
    next: str = Field(default="Continue", title="Continue", description="The button that goes on.")
    back: str = Field(default="Back", title="Back", description="The button to the question before.")
    skip: str = Field(
        default="No answer", title="No answer", description="The button of an optional question."
    )
    more: str = Field(default="More", title="More", description="Turns the page of a long list of options.")
    space: str = Field(
        default="Space", title="Space", description="The space bar of the keyboard on the screen."
    )
    back_key: str = Field(
        default="Page Up", title="Key for Back", description="What the Page Up key is called."
    )
    skip_key: str = Field(
        default="Page Down", title="Key for No answer", description="What the Page Down key is called."
    )
    keyboard: list[Annotated[Label, AfterValidator(_fitting_row)]] = Field(
        default=["1234567890", "qwertyuiop", "asdfghjkl'", "zxcvbnm,.-"],
        max_length=5,
        title="Keyboard",
        description="The rows of the keyboard on the screen. An empty list leaves it out.",
    )
    typing_hint: str = Field(
        default="Type your answer, then press Enter.",
        title="Hint for text",
        description="Under a text field.",
    )
    several_hint: str = Field(
        default="Choose all that apply, then continue.",
        title="Hint for several",
        description="Under options of which several can be ticked.",
    )
    slider_hint: str = Field(
        default="Click on the line or use the arrow keys, then continue.",
        title="Hint for a slider",
        description="Under a slider.",
    )
    number_hint: str = Field(
        default="Type a number from {low} to {high}, then press Enter.",
        title="Hint for a number",
        description="For a number with both limits.",
    )
    number_hint_low: str = Field(
        default="Type a number of {low} or more, then press Enter.",
        title="Hint for a least number",
        description="For a number with a lower limit alone.",
    )
    number_hint_high: str = Field(
        default="Type a number of {high} or less, then press Enter.",
        title="Hint for a greatest number",
        description="For a number with an upper limit alone.",
    )
    number_hint_any: str = Field(
        default="Type a number, then press Enter.", title="Hint for any number", description="Without limits."
    )
    whole_hint: str = Field(
        default="Please type a whole number, with no point or comma.",
        title="Hint for a whole number",
        description="When decimals were typed and none are accepted.",
    )
    decimals_hint: str = Field(
        default="Please use at most {decimals} decimal places, and no point or comma between thousands.",
        title="Hint for decimals",
        description="When too many decimals were typed.",
    )
    recording: str = Field(default="Recording", title="Recording", description="The sign in the corner.")
    debrief: str = Field(
        default="That was the last part. Thank you!\n\n"
        "We study how people look at advertising, and what they remember and prefer. "
        "The researcher will gladly answer your questions.",
        title="Debrief",
        description="The last screen.",
    )
    age: str = Field(default="How old are you?", title="Age", description="Asked by magazine and web blocks.")
    gender: str = Field(
        default="What is your gender?", title="Gender", description="Asked by magazine and web blocks."
    )
    gender_options: tuple[str, ...] = Field(
        default=("Woman", "Man", "Another gender", "I prefer not to say"),
        min_length=2,
        max_length=9,
        title="Genders",
        description="The answers to that question.",
    )


class Appearance(Model):
    background: str = Field(
        default="#404040",
        pattern=r"^#[0-9a-fA-F]{6}$",
        title="Background",
        description="A colour, as #rrggbb.",
    )
    text: str = Field(
        default="#ffffff", pattern=r"^#[0-9a-fA-F]{6}$", title="Text", description="A colour, as #rrggbb."
    )
    font: str = Field(
        default="Arial", title="Font", description="One that is installed on the lab's computer."
    )
    writing: Literal["LTR", "RTL", "Arabic"] = Field(
        default="LTR", title="Direction of writing", description="Left to right, or right to left."
    )
    progress_bar: bool = Field(
        default=True, title="Progress bar", description="On instructions and on questions that stand alone."
    )

    @property
    def right_to_left(self) -> bool:
        return self.writing != "LTR"

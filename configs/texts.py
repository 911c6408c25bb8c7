"""What participants read in every study. The `[texts]` table of study.toml replaces any of it."""

from typing import Literal

from pydantic import Field

from .model import Model


class Texts(Model):
    consent: str = (
        "In this study we record your answers and, with any sensors in use, where you look and your pulse. "
        "They are stored under a code, not under your name.\n\n"
        "You may stop at any time without giving a reason, and you may ask us to delete your data.\n\n"
        "Do you agree to take part?"
    )
    # Asked only if a video is over the limits on flashing.
    flashing: str = (
        "Some of the videos contain flashing images. Please do not take part if you have epilepsy, "
        "or if flashing lights have ever made you unwell.\n\nDo you still agree to take part?"
    )
    consent_options: tuple[str, str] = ("I agree", "I do not agree")
    declined: str = "Thank you. Nothing has been recorded. Please tell the researcher."
    next: str = "Continue"
    typing_hint: str = "Type your answer, then press Enter."
    number_hint: str = "Type a number from {low} to {high}, then press Enter."
    recording: str = "Recording"
    debrief: str = (
        "That was the last part. Thank you!\n\n"
        "We study how people look at advertising, and what they remember and prefer. "
        "The researcher will gladly answer your questions."
    )
    age: str = "How old are you?"
    gender: str = "What is your gender?"
    gender_options: tuple[str, ...] = Field(
        default=("Woman", "Man", "Another gender", "I prefer not to say"), min_length=2, max_length=9
    )


class Appearance(Model):
    background: str = Field(default="#404040", pattern=r"^#[0-9a-fA-F]{6}$")
    text: str = Field(default="#ffffff", pattern=r"^#[0-9a-fA-F]{6}$")
    font: str = "Arial"
    writing: Literal["LTR", "RTL", "Arabic"] = "LTR"
    # On instructions and on questions that stand alone.
    progress_bar: bool = True

    @property
    def right_to_left(self) -> bool:
        return self.writing != "LTR"

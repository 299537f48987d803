"""Sets segments aside where `asides` and `echo` find evidence, and takes them back if it fails."""

from dataclasses import replace
from math import inf
from operator import attrgetter

from kikite.events import AsideReason
from kikite.text.overlap import is_continuer
from kikite.text.spelling import join_written, words_after
from kikite.text.tokens import tokenise
from kikite.text.urgency import is_cry
from kikite.tracking import NEVER, TICK_S, asides, echo
from kikite.tracking.agent_speech import AgentLog
from kikite.tracking.coverage import Coverage
from kikite.tracking.lag import FINAL_SLACK_S
from kikite.tracking.ledger import Ledger
from kikite.tracking.locating import Locator
from kikite.tracking.revisions import word_after
from kikite.tracking.segmenting import Rendition
from kikite.tracking.segments import NO_SEGMENT, Result, Segment
from kikite.tracking.speech import SpeechLog, Stretch, sound_s

#: A backchannel this close before other words is part of what they say.
_SAME_BREATH_S = 0.5
#: The same with no sound to go by, where the time that the next word took lies in between.
_NEXT_WORDS_S = 0.9
#: And for a word such as やっぱり or 大変, which may modify what follows a pause; or one that
#: a particle follows (はは, が).
_MODIFIER_S = 2.5


class Sieve:
    def __init__(
        self,
        speech: SpeechLog,
        agent: AgentLog,
        coverage: Coverage,
        locator: Locator,
        ledger: Ledger,
    ) -> None:
        self._speech = speech
        self._agent = agent
        self._coverage = coverage
        self._locator = locator
        self._ledger = ledger
        self._last_final = NO_SEGMENT
        self._last_kept_end = NEVER
        self._line_echoed = False
        #: The builder's urgent phrases, which are never backchannels.
        self.urgent: tuple[str, ...] = ()

    @property
    def line_echoes(self) -> bool:
        """Whether the agent's voice has come back through the microphone."""
        latest = self._ledger.latest
        of_agent = latest.aside == "echo" and self._agent.was_speaking(latest.start)
        return self._line_echoed or of_agent

    def unless_said(self, segment: Segment, rendition: Rendition, ahead: bool) -> Segment:
        """Set aside, on evidence that the words stand for no new speech."""
        result = rendition.result
        room = self._coverage.room(result)
        timely = self._locator.timely(room, result)
        if rendition.resent or (rendition.repeats and self._is_sent_again(result, timely)):
            return replace(segment, aside="repeat")
        if (
            ahead
            or self._coverage.leads
            or not self._is_invented(result, timely, rendition.goes_on)
        ):
            return segment
        segment = replace(segment, aside="no_sound", on_trial=timely != room)
        if timely:
            return replace(segment, start=timely[0].start, end=timely[-1].end)
        return replace(segment, start=room[0].start, end=room[0].start) if room else segment

    def unless_for_agent(self, segment: Segment) -> Segment:
        """Set aside, on evidence that the words, though they were heard, call for no answer."""
        aside = self._reason_not_to_answer(segment) if segment.new_words else None
        return replace(segment, aside=aside, on_trial=aside == "backchannel")

    def is_beside_agent(self, time: float) -> bool:
        """Whether a sound then was over the agent's turn, or over a listening response."""
        sound, responses = self._speech.at(time), self._agent.responses
        over_response = any(echo.sounds_like_response(sound, said) for said in responses)
        return over_response or self._agent.was_speaking(time)

    def note_closed(self, segment: Segment) -> None:
        if segment.aside == "repeat":
            self._last_final = replace(self._last_final, sent_at=segment.sent_at)
            return
        self._last_final, self._line_echoed = segment, self.line_echoes
        if segment.aside:
            self._speech.dismiss(max(segment.start, self._last_kept_end), segment.explains_to)
        else:
            self._last_kept_end = min(segment.end, segment.sent_at) + TICK_S

    def drop_superseded(self, final: Segment) -> None:
        """A draft that seemed to be given up was only a piece of this final, if that holds it."""
        given_up = []
        for segment in reversed(self._ledger.recent[:-1]):
            if not segment.abandoned or segment.delivered or (final.aside and not segment.aside):
                break
            given_up.append(segment)
        while given_up:
            opening = join_written(*(each.written for each in reversed(given_up)))
            if words_after(opening, final.written):
                for segment in given_up:
                    self._ledger.amend(segment, aside="repeat", on_trial=False)
                return
            given_up.pop()

    def take_back_answers(self) -> None:
        """Only when the agent stops is it known whether a はい came close enough to answer it."""
        agent = self._agent.latest
        for segment in self._ledger.recent:
            answers = segment.end >= agent.start and agent.is_answered_at(segment.end)
            if segment.aside == "backchannel" and answers and not agent.yielded:
                self._ledger.amend(segment, aside=None, on_trial=False)

    def take_back_openings(self) -> None:
        """A backchannel may turn out to open a sentence: 大変, 申し訳ないのですが."""
        recent = self._ledger.recent
        after = min(
            (each for each in recent if each.waiting), key=attrgetter("start"), default=None
        )
        if after is None:
            return
        for segment in reversed(recent):
            if self._opens(segment, after):
                kept = self._ledger.amend(segment, aside=None, on_trial=False)
                after = min(after, kept, key=attrgetter("start"))

    def end_trials(self, by: float, now: float) -> bool:
        """Take back words on trial, if they fit speech before `by` that has had no others."""
        taken = False
        for segment in self._ledger.recent:
            if segment.on_trial and (speech := self._speech_without_words(segment, by)):
                span = {"start": speech[0].start, "end": speech[-1].end}
                segment = self._ledger.amend(segment, aside=None, on_trial=False, **span)
                if segment.final:
                    self._coverage.note_misjudged(segment, now)
                taken = True
        return taken

    def _opens(self, segment: Segment, after: Segment) -> bool:
        gap_s = after.start - segment.end
        if segment.aside == "echo":
            # The user may quote the agent and go on, in a sound that a final cuts in two.
            return segment.heard and after.heard and gap_s == 0
        return segment.aside == "backchannel" and gap_s <= _reach_s(segment, after)

    def _speech_without_words(self, segment: Segment, by: float) -> list[Stretch]:
        heard = (each for each in self._ledger.recent if each.heard)
        others = [each for each in heard if each.aside not in ("no_sound", "repeat")]
        reached = segment.sent_at if segment.until is None else segment.until + FINAL_SLACK_S
        speech = [
            stretch
            for stretch in self._speech.between(segment.start, min(by, segment.sent_at, reached))
            if not any(each.start < stretch.end and stretch.start < each.end for each in others)
            and not self._is_backchannel(segment, stretch.start, stretch)
        ]
        return [] if asides.has_no_sound(segment.text, sound_s(speech), asked=False) else speech

    def _is_invented(self, result: Result, timely: list[Stretch], goes_on: bool) -> bool:
        agent, previous = self._agent.latest, self._last_final
        asked = agent.prompt.asks and agent.start > self._ledger.taken_end
        if not asides.has_no_sound(result.text, result.unheard_s + sound_s(timely), asked):
            return False
        if not previous.aside and (goes_on or previous.text[:2] == result.text[:2]):
            # It may go on from the last final, or hold its words again, and share its sound.
            return False
        if previous.aside and words_after(previous.written, result.written):
            # Whatever it adds to an invention or an echo may have been said.
            return False
        own = [self._speech.at(each.start) for each in self._coverage.unclaimed(result)]
        sounds = [
            each for each in own if not each.dismissed and timely and each.start < timely[-1].end
        ]
        return not asides.may_be_partly_said(result.written, sounds, asked)

    def _is_sent_again(self, result: Result, timely: list[Stretch]) -> bool:
        previous = self._last_final
        since = min([previous.start if previous.heard else inf, *(each.start for each in timely)])
        finals = self._coverage.habits.finals
        if not finals.steady and result.time - previous.sent_at > asides.AT_ONCE_S:
            # The last final may have been put down to the wrong sound.
            since = min(since, previous.sent_at - finals.bound_s)
        sounds = self._locator.timely(self._speech.between(since, inf), result)
        agent_stopped = previous.sent_at <= self._agent.last_stop
        return asides.is_sent_again(result, previous, sounds, agent_stopped)

    def _reason_not_to_answer(self, segment: Segment) -> AsideReason | None:
        before_clearing = segment.end <= self._ledger.cleared_at - TICK_S * (not segment.heard)
        if before_clearing or (segment.cleared and segment.corrects):
            return "cleared"
        if segment.delivered or self._goes_on_from_kept_words(segment):
            return None
        if self._echoes_response(segment):
            return "echo"
        timed = not segment.heard and segment.until is not None
        last = Stretch(segment.start, segment.end) if timed else self._speech.at(segment.end)
        if self._is_backchannel(segment, segment.start, last):
            return "backchannel"
        agent = self._agent.at(segment.start)
        return "echo" if echo.echoes_agent(segment, agent, self._line_echoed) else None

    def _echoes_response(self, segment: Segment) -> bool:
        asked = any(self._agent.at(time).prompt.yes_or_no for time in (segment.start, segment.end))
        if asked and not segment.heard and asides.may_assent(segment):
            # With no sound to go by, Kikite's own はい can't be told from the answer.
            return False
        since = segment.start - echo.DELAY_S
        recent = (said for said in self._agent.responses if said.time > since)
        return any(echo.echoes_response(segment, said) for said in recent)

    def _goes_on_from_kept_words(self, segment: Segment) -> bool:
        """Whether the last final was kept, and ended after the stretch of these words began."""
        return segment.heard and self._speech.at(segment.start).start < self._last_kept_end - TICK_S

    def _is_backchannel(self, segment: Segment, start: float, last: Stretch) -> bool:
        listens = asides.is_backchannel(segment.written, start, last, self._agent.at(start))
        return listens and not is_cry(segment.text, self.urgent)


def _reach_s(backchannel: Segment, after: Segment) -> float:
    *_, last = tokenise(backchannel.text)
    modifies = last.pos[0] in ("副詞", "形状詞") and not is_continuer(backchannel.text)
    # Half a word may look like a particle.
    following = word_after(backchannel.written, after.written) if after.final else None
    if modifies or (following and following.pos[0] == "助詞"):
        return _MODIFIER_S
    return _SAME_BREATH_S if backchannel.heard else _NEXT_WORDS_S

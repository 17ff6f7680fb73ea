// Obey: give a command, watch the arm and its net, and say whether that was right.
import { get, post } from "../api.js";
import { terms } from "../clips.js";
import { button, field, fill, form, h, hint, panel, select, submit, table, text, word } from "../dom.js";
import { looping } from "../player.js";
import { provenance, state } from "../state.js";

const SUGGESTED = 14;

export async function obey() {
  const { set, language } = state;
  const [stage, history, words, source] = [h("div"), h("div"), h(".chips"), h("div")];
  const command = text("command", { className: "word", required: true, "data-focus": "" });

  async function update() {
    const [lexicon, attempts] = await Promise.all([get("/api/lexicon", { language }), get("/api/attempts", { language })]);
    const say = (label) => () => {
      command.value = label;
      asking.requestSubmit();
    };
    fill(words, lexicon.labels.slice(0, SUGGESTED).map((label) => button(word(label), say(label), ".chip")));
    fill(source, provenance(lexicon));
    const row = (each) => [button(word(each.episode.command), () => show(each), ".quiet"), each.episode.target, outcome(each)];
    fill(history, attempts.length > 0 && panel("Earlier commands", table(["Command", "Object", "Verdict"], attempts.map(row)), source));
  }

  function show(attempt) {
    const { command, target, goal, label, failure } = attempt.episode;
    const video = looping({ src: `/api/attempts/${attempt.id}.mp4`, className: "double" });
    const slow = h("button.toggle", { ariaPressed: "false" }, "Slow");
    slow.onclick = () => (slow.ariaPressed = String((video.playbackRate = video.playbackRate < 1 ? 1 : 0.25) < 1));
    const pause = h("button.toggle", { ariaPressed: "false" }, "Pause");
    pause.onclick = () => {
      pause.ariaPressed = String((video.controls = !video.controls));
      return video.controls ? video.pause() : video.play();
    };
    const verdict = h(".verdict", { role: "status" });
    const judge = async (mark, word) => {
      fill(verdict, outcome(await post("/api/judge", { language, attempt: attempt.id, verdict: mark, word }), true), undo);
      await update();
    };
    const undo = button("Undo", async () => {
      await post("/api/retract", { language, attempt: attempt.id });
      fill(verdict, asked);
      await update();
    }, ".quiet");
    const asked = [
      button("Right", () => judge("right"), ".yes"),
      button("Wrong", () => judge("wrong"), ".no"),
      form(".row", ({ better }) => judge("wrong", better),
        text("better", { required: true, placeholder: "or the right word for it", ariaLabel: "The right word" }),
        h("button", "Teach")),
    ];
    fill(verdict, attempt.verdict || failure ? [outcome(attempt), !failure && undo] : asked);
    fill(stage, panel(null,
      h(".between", h("h2", word(command), h("small", target)), h(".toggles", slow, pause)),
      video,
      netBelow(video),
      verdict,
      terms(goal),
      !failure && hint("That was the goal. The arm's own word for what it did is ", label ? word(label) : "none", ".")));
    stage.scrollIntoView({ behavior: "smooth", block: "nearest" });
  }

  const asking = form(
    ".row.command",
    async ({ command, object }) => {
      show(await post("/api/obey", { language, command, object, seed: Math.floor(Math.random() * 1e6) }));
      await update();
    },
    field("Command", command),
    field("Object", select("object", [["", "one that suits"], ...set.objects])),
    submit("Obey"),
  );
  await update();
  return [panel(null, asking, words), stage, history];
}

/** A phone has no room beside the arm, so the movie's right half is copied below it. */
function netBelow(video) {
  const canvas = h("canvas.net", { width: 640, height: 480 });
  const copy = () => {
    canvas.getContext("2d").drawImage(video, -canvas.width, 0);
    video.requestVideoFrameCallback?.(copy);
  };
  video.onloadeddata = copy;
  return canvas;
}

function outcome({ verdict, label, episode }, justNow = false) {
  if (episode.failure) return h("span.tag.bad", `failed: ${episode.failure}`);
  if (!verdict) return h("small", "not judged");
  const lesson = label ? "The lexicon has learned from it." : "The arm will try another way, if it knows one.";
  return h("span",
    h(verdict === "right" ? "span.tag.good" : "span.tag.bad", verdict), " ",
    verdict === "wrong" && label && ["It is called ", word(label), ". "],
    justNow && lesson);
}

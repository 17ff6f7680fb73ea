"""Make the README's animation: four commands side by side.

python experiments/readme_picture.py
"""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import verbarm
from verbarm_sim.render import Renderer

COMMANDS = {"shove left": "box", "pick up": "ball", "poke": "box", "heave": "box"}
WIDTH, HEIGHT, FPS, SECONDS = 220, 176, 15, 2.8

agent, font = verbarm.Agent(), ImageFont.load_default(16)
recordings = [agent.do(command, kind, seed=2).recording for command, kind in COMMANDS.items()]
renderers = [Renderer(recording, size=(WIDTH, HEIGHT)) for recording in recordings]
frames = []
for step in range(round(FPS * SECONDS)):
    frame = Image.new("RGB", (WIDTH * len(COMMANDS), HEIGHT))
    for place, (command, renderer, recording) in enumerate(zip(COMMANDS, renderers, recordings, strict=True)):
        frame.paste(Image.fromarray(renderer.frame(min(step / FPS, recording.time[-1]))), (place * WIDTH, 0))
        ImageDraw.Draw(frame).text(
            (place * WIDTH + 8, HEIGHT - 24), command, "white", font, stroke_width=2, stroke_fill="#333"
        )
    frames.append(frame)
palette = frames[len(frames) // 2].quantize(128)
first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
first.save(
    Path(__file__).parents[1] / "docs/verbs.gif",
    save_all=True,
    append_images=rest,
    duration=1000 // FPS,
    loop=0,
)

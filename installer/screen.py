"""An X server with a window manager, on which a built program is used by keyboard and looked at."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from PIL import Image, ImageGrab

_Found = TypeVar("_Found")


def until(what: str, found: Callable[[], _Found], seconds: float = 180, pause: float = 0.2) -> _Found:
    limit = time.monotonic() + seconds
    while not (result := found()):
        if time.monotonic() > limit:
            raise TimeoutError(f"Never saw {what}.")
        time.sleep(pause)
    return result


class Screen:
    def __init__(self, display: str) -> None:
        self.display = display

    def press(self, *keys: str) -> None:
        for key in keys:
            self.xdotool("key", key)

    def type(self, text: str) -> None:
        self.xdotool("type", "--", text)

    def title(self) -> str:
        """Of the window in front."""
        return self.xdotool("getactivewindow", "getwindowname")

    def picture(self) -> Image.Image:
        return ImageGrab.grab(xdisplay=self.display)

    def xdotool(self, *arguments: str) -> str:
        environment = os.environ | {"DISPLAY": self.display, "LC_ALL": "C.UTF-8"}
        done = subprocess.run(["xdotool", *arguments], env=environment, capture_output=True, encoding="utf-8")
        return done.stdout.strip()


@contextmanager
def virtual_screen(width: int, height: int) -> Iterator[Screen]:
    with ExitStack() as stack:

        def start(*command: str) -> "subprocess.Popen[bytes]":
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
            stack.callback(process.terminate)
            return process

        server = start("Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", f"{width}x{height}x24")
        assert server.stdout
        display = f":{int(server.stdout.readline())}"
        start("env", f"DISPLAY={display}", "openbox")
        yield Screen(display)

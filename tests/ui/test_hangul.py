"""Hangul comes from a system's font, whose lines are taller than those of the window's own."""

import pytest
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFontDatabase, QPainter
from PySide6.QtWidgets import QApplication

REPORT = (
    "[58세|age] [여성|sex]이 [와파린 5 mg정|drug#w suspect]을 [하루 한 번|frequency of:w] 복용한 뒤 "
    "[흑색변 (grade 2)|ade]과 [얼굴과 몸통 전체에 번진 붉은 두드러기, 호흡곤란을 동반함|ade]이 생겼다."
)


def test_no_letter_loses_its_top_or_its_bottom(sit_down, workspace, suggested, monkeypatch):
    def unclipped(painter, *arguments):
        if isinstance(arguments[0], QRect | QRectF) and len(arguments) == 3:
            arguments = (arguments[0], arguments[1] | Qt.TextFlag.TextDontClip, arguments[2])
        draw(painter, *arguments)

    if not QFontDatabase.families(QFontDatabase.WritingSystem.Korean):
        pytest.skip("needs a Korean font")
    draw = QPainter.drawText
    suggested(REPORT, "2024-05-03")
    officer = sit_down(workspace)
    officer.window.resize(1366, 720)
    for command in ("case", "list", "assess", "inbox"):
        officer.window.run(command)
        QApplication.processEvents()
        shown = officer.window.grab().toImage()
        with monkeypatch.context() as patch:
            patch.setattr(QPainter, "drawText", unclipped)
            assert officer.window.grab().toImage() == shown, command

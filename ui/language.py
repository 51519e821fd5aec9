"""Makes Qt's own parts follow Caselight's language: standard buttons, file choosers, key names and calendars."""

from functools import cache

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from resources.translations.language import current_language


@cache
def translate_qt() -> None:
    # The system's country stays where it speaks this language, so that a Canadian's week still starts on Sunday.
    QLocale.setDefault(QLocale(QLocale(current_language()).language(), QLocale.system().territory()))
    translator = QTranslator(QCoreApplication.instance())
    if translator.load(f"qtbase_{current_language()}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
        QCoreApplication.installTranslator(translator)

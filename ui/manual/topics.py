"""Which part of the manual tells of each page, tab and dialog."""

FIRST = "manual/start.md"

# By their names in ui/window.py. The open case has `TABS`.
PAGES = {
    "inbox": "manual/inbox.md",
    "signals": "manual/signals.md",
    "reports": "manual/reports.md",
    "overview": "manual/workspace.md#see-the-workload",
    "audit": "manual/workspace.md#read-the-audit-trail",
}
# By their names in ui/panels/case_tabs.py. A tab that only shows the report has none, and yields to the one beside it.
TABS = {
    "letters": "manual/narrative.md#ask-the-reporter-for-more",
    "linked": "manual/follow-up.md#copy-or-link-a-case",
    "case": "manual/review.md",
    "coding": "manual/coding.md",
    "assessment": "manual/assessment.md",
    "narrative": "manual/narrative.md",
    "sign_off": "manual/sign-off.md",
    "receivers": "manual/export.md#record-the-submission",
    "history": "manual/follow-up.md#change-a-signed-or-submitted-case",
}
# By their classes' names. A general dialog, such as a question, has the topic of whatever opened it.
DIALOGS = {
    "ApproveDialog": "manual/sign-off.md#have-a-second-person-approve",
    "BackgroundsDialog": "manual/signals.md#compare-with-public-reports",
    "BackupsDialog": "manual/workspace.md#keep-backups",
    "ChildDialog": "manual/follow-up.md#split-a-report",
    "CodeWordingsDialog": "manual/coding.md#code-many-cases-at-once",
    "CommentDialog": "manual/sign-off.md#have-a-second-person-approve",
    "DelayDialog": "manual/reports.md#explain-a-late-report",
    "DictionariesDialog": "reference/coding.md#dictionaries",
    "DuplicatesDialog": "manual/follow-up.md#settle-a-likely-duplicate",
    "EncryptDialog": "reference/security.md#encryption",
    "ExportDialog": "manual/export.md",
    "FollowUpDialog": "manual/follow-up.md#add-a-follow-up",
    "FrenchMethodDialog": "reference/assessment.md#causality",
    "ImportDialog": "manual/import.md#import-files",
    "LanguageDialog": "manual/start.md#change-the-language",
    "MoveDialog": "reference/workspace.md#synchronised-folders",
    "NaranjoDialog": "reference/assessment.md#causality",
    "NewCaseDialog": "manual/import.md#paste-a-text-or-take-a-call",
    "NewWorkspaceDialog": "manual/start.md#create-your-workspace",
    "PackDialog": "reference/training.md#installing-a-pack",
    "PasteDialog": "manual/import.md#paste-a-text-or-take-a-call",
    "ProductDialog": "reference/coding.md#your-own-products",
    "RecoveryKeyDialog": "manual/start.md#create-your-workspace",
    "RedactionDialog": "manual/export.md#remove-identifiers",
    "RemoveReviewerDialog": "reference/security.md#removing-a-reviewer",
    "RestoreDialog": "manual/workspace.md#keep-backups",
    "ReviewersDialog": "manual/workspace.md#add-a-reviewer",
    "SeriousnessGrid": "manual/review.md#confirm-the-seriousness",
    "SettingsDialog": "manual/start.md#change-the-settings",
    "SeveralCasesDialog": "manual/inbox.md#work-on-several-cases-at-once",
    "SignificanceDialog": "manual/follow-up.md#add-a-follow-up",
    "SplitDialog": "manual/follow-up.md#split-a-report",
    "TermBrowser": "manual/coding.md#code-the-open-case",
    "UnlockDialog": "manual/workspace.md#add-a-reviewer",
    "VerdictDialog": "manual/signals.md#record-your-assessment",
}
LOCKED = "manual/workspace.md#lock-the-window"

from app.operations.import_files import import_paths
from app.store import case_names, queue


def test_equal_rows_are_each_named_by_their_own_case_number(workspace, tmp_path):
    (sheet := tmp_path / "ward.csv").write_text("Drug,Reaction\ncefaclor,rash\ncefaclor,rash\n")
    lines = queue.lines(workspace, import_paths(workspace, [sheet]).new).values()
    rename = case_names.renaming(workspace, [line.source_id for line in lines])
    assert [rename(line.source_id) for line in lines] == [
        f"{line.case_number} · ward.csv, row {line.number + 1}" for line in lines
    ]

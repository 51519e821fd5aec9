from app.operations.import_files import import_paths
from app.operations.import_records import new_case
from app.store import case_names, queue


def test_equal_rows_are_each_named_by_their_own_case_number(workspace, tmp_path):
    (sheet := tmp_path / "ward.csv").write_text("Drug,Reaction\ncefaclor,rash\ncefaclor,rash\n")
    lines = queue.lines(workspace, import_paths(workspace, [sheet]).new).values()
    rename = case_names.renaming(workspace, [line.source_id for line in lines])
    assert [rename(line.source_id) for line in lines] == [
        f"{line.case_number} · ward.csv, row {line.number + 1}" for line in lines
    ]


def test_a_typed_case_shows_where_it_came_from_and_no_made_id(workspace):
    (line,) = queue.lines(workspace, [new_case(workspace)]).values()
    assert line.source == case_names.source_of(workspace, line.number) == "the keyboard"

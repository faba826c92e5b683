import nbclient
import nbformat


def test_verdicts_and_derivations_are_typeset_in_a_real_kernel(course):
    cells = [
        r"import symreg; symreg.verify(r'(a + b)^2 = a^2 + b^2')",
        f"record = symreg.derive({str(course / 'shrink.py')!r}, figures=True); record",
        "record['shrunk']",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    nbclient.NotebookClient(notebook, timeout=120, kernel_name="python3").execute()
    assert [[output.output_type for output in cell.outputs] for cell in notebook.cells] == [
        ["execute_result"]
    ] * 3
    verdict, record, result = (cell.outputs[0].data for cell in notebook.cells)
    for shown, status in ((verdict, "refuted"), (record, "proved"), (result, "proved")):
        assert "<math" in shown["text/html"] and "\x1b" not in shown["text/plain"]
        assert all(status in shown[kind] for kind in ("text/html", "text/latex", "text/plain"))
    assert "(a + b)^2 = a^2 + b^2" in verdict["text/latex"]
    assert "<img" in record["text/html"] and "<b>" not in record["text/html"]

"""Import files, and look after past imports."""

import streamlit as st

from botsieve.ingest.history import past_imports
from botsieve.ingest.shapes.commonest import has_logs
from pages.setup import import_form, import_history, import_shapes
from pages.widgets.jobs import follow
from pages.widgets.session import current_workspace, in_sample, leave_sample

if in_sample():
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown("Your own logs never mix with the sample. Leave it to import them.")
        st.button("Import my logs", type="primary", on_click=leave_sample)
elif current_workspace().may("import clicks"):
    import_form.show()

job = follow(import_form.IMPORTING, show_result=False)
if job and job.state == "done":
    import_form.clear_after(job)
if job and job.active:
    st.caption("You can close this tab. The import goes on, and is stored whole or not at all.")
elif imports := past_imports(current_workspace().read()):
    import_history.show(imports)
    if has_logs(current_workspace().read()):
        import_shapes.show()

"""Choose files, see how they will be read, correct that, and start the import."""

from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from botsieve.errors import BotsieveError
from botsieve.importing import import_paths, import_upload
from botsieve.ingest.fields.column_names import fields_of
from botsieve.ingest.fields.kept import entry_for, free_name
from botsieve.ingest.history import past_imports
from botsieve.ingest.home import Home
from botsieve.ingest.mappings import Preview, preview
from botsieve.ingest.options import ImportOptions, TableName
from botsieve.ingest.sources.server_paths import server_files
from botsieve.ingest.sources.uploads import keep_upload, save_as
from botsieve.settings import set_home
from botsieve.workspace import SiteSettings
from botsieve.workspace.billing_settings import BillingSettings
from botsieve.workspace.jobs import Job
from botsieve.workspace.storage.swap import scratch_folder
from pages.setup.settings_form import setting_field
from pages.widgets.columns import field_title, pick_columns
from pages.widgets.jobs import begin
from pages.widgets.session import current_workspace, is_empty
from pages.widgets.text import plain, show_error

IMPORTING = "Importing"

_TABLES: dict[TableName, str] = {
    "clicks": "A table with a time and an address for each click, or a web server's access log.",
    "requests": "An access log, or a table with a time, a user or address, and a URL or "
    "coordinates.",
    "orders": "Orders or other conversions, each with a time and a click id or a user id. An order "
    "id, a store and a value are optional.",
}
_NEEDS = {
    "user_id": "User id or Address",
    "url": "URL or coordinates",
    "click_id": "Click id or User id",
}
_FROM_FILE = "Told from the file"
_CLEARED_AFTER = "import form cleared after"


def show() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        table = st.segmented_control(
            "Import as",
            list(_TABLES),
            default="clicks",
            required=True,
            format_func=str.capitalize,
            key="table",
            bind="query-params",
        )
        way = "Upload"
        if current_workspace().may("import by server path"):
            way = st.segmented_control("From", [way, "Server path"], default=way, required=True)
    st.caption(
        f"{_TABLES[table]} CSV, Excel, Parquet or JSON Lines, plain or compressed. "
        "Rows that are here already are never counted twice."
    )
    uploads: list[UploadedFile] = []
    paths: list[Path] = []
    key = f"{way} after {st.session_state.get(_CLEARED_AFTER)}"
    try:
        if way == "Upload":
            uploads = st.file_uploader("Files", accept_multiple_files=True, key=key)
        elif typed := st.text_input("File, folder or pattern", placeholder="nginx/*.gz", key=key):
            paths = server_files(current_workspace(), typed.strip().strip('"'))
        if uploads or paths:
            _check_and_start(table, uploads, paths)
    except BotsieveError as error:
        show_error(error)


def clear_after(job: Job) -> None:
    """Empty the form, once, so that the finished import's report comes into view."""
    if (
        st.session_state.get(_CLEARED_AFTER) != job.job_id
        and job.actor == current_workspace().actor
    ):
        st.session_state[_CLEARED_AFTER] = job.job_id
        st.rerun()


def _check_and_start(table: TableName, uploads: list[UploadedFile], paths: list[Path]) -> None:
    workspace = current_workspace()
    columns = st.container()
    options = _options(workspace.read().site.time_zone, table)
    first = (uploads or paths)[0]
    identity = first.file_id if isinstance(first, UploadedFile) else f"{first} {first.stat()}"
    reading = options.model_dump(include={"encoding", "log_format"})
    seen = _preview(first, identity, table, reading, workspace.read().revision)
    with columns:
        more = f" and {len(uploads or paths) - 1:,} more" * (len(uploads or paths) > 1)
        st.markdown(f"**{plain(first.name)}** ({seen.format}){more}")
        chosen = _columns(seen, table)
        keep = _kept(seen, chosen) if table == "clicks" else None
    home = _ask_home(seen.home) if is_empty() and workspace.may("change settings") else None
    options = options.model_copy(update={"mapping": seen.mapping_for(chosen), "keep": keep})
    lacking = bool(fields_of(table).missing(chosen)) and not seen.rows.columns.empty
    if st.button(f"Import {table}", type="primary", icon=":material/upload:", disabled=lacking):
        if home:
            set_home(workspace, home)
        if uploads:
            upload = keep_upload(workspace, [(file.name, file) for file in uploads])
            begin(IMPORTING, import_upload, table=table, upload=upload, options=options)
        else:
            begin(IMPORTING, import_paths, table=table, paths=paths, options=options)
        st.query_params.pop("import", None)


def _ask_home(suggested: Home | None) -> Home:
    snapshot = current_workspace().read()
    site, billing = snapshot.site, snapshot.settings(BillingSettings)
    home = Home(site.home_country, site.time_zone, billing.currency)
    if suggested and (site, billing) == (SiteSettings(), BillingSettings()):
        home = suggested
    with st.container(border=True):
        st.markdown(
            "**Before the first import.** Hours, months and times with no offset go by the time "
            "zone." + " These are suggested by the file." * (home is suggested)
        )
        with st.container(horizontal=True):
            return Home(
                setting_field(SiteSettings, "home_country", home.country),
                setting_field(SiteSettings, "time_zone", home.time_zone),
                setting_field(BillingSettings, "currency", home.currency),
            )


@st.cache_data(max_entries=4, ttl=600, show_spinner="Reading the first rows")
def _preview(
    _file: UploadedFile | Path,
    identity: str,
    table: TableName,
    reading: dict[str, Any],
    revision: str,
) -> Preview:
    workspace = current_workspace()
    with scratch_folder(workspace.path) as folder:
        path = _file if isinstance(_file, Path) else save_as(folder, _file.name, _file)
        return preview(workspace.read(), table, path, ImportOptions(**reading))


def _columns(seen: Preview, table: TableName) -> dict[str, str]:
    """The column that the user wants for each field."""
    fields, names = fields_of(table), list(seen.rows.columns)
    if not names:
        return {}
    st.dataframe(seen.rows, hide_index=True, placeholder="")
    notice = st.empty()
    chosen = pick_columns(
        table,
        fields,
        names,
        seen.matched,
        state="as you mapped them before" if seen.mapping else "recognised",
        caption="Your choices are remembered for files with the same columns.",
    )
    if missing := fields.missing(chosen):
        wanted = ", ".join(_NEEDS.get(group[0], field_title(group[0])) for group in missing)
        notice.warning(f"Choose the column for: {wanted}.", icon=":material/help:")
    return chosen


def _kept(seen: Preview, chosen: dict[str, str]) -> tuple[str, ...] | None:
    """The columns that the user ticks, as `ImportOptions.keep`. None where they are as before."""
    names = {column: name for name, column in seen.kept.items()}
    unused = [name for name in seen.rows.columns if name not in chosen.values() or name in names]
    if not unused:
        return None
    st.markdown(
        "Keep other columns",
        help="A kept column can be filtered and grouped by, used in rules and exported. Your "
        "ticks are remembered for files with the same columns.",
    )
    with st.container(horizontal=True):
        ticked = [
            column
            for column in unused
            if st.checkbox(plain(column), column in names, key=f"keep {column} of {unused}")
        ]
    if set(ticked) == set(names):
        return None
    return tuple(entry_for(names.get(column, free_name(column)), column) for column in ticked)


def _options(zone: str, table: TableName) -> ImportOptions:
    imports = past_imports(current_workspace().read())
    unreviewed = sorted({month for past in imports for month in past.report.unreviewed_months})
    with st.expander("Options", icon=":material/tune:"):
        with st.container(horizontal=True):
            given = {
                "zone": st.selectbox(
                    "Zone of times with no offset",
                    sorted(available_timezones()),
                    None,
                    placeholder=zone,
                ),
                "day_order": st.selectbox(
                    "Day order",
                    ["day-first", "month-first", "year-first"],
                    None,
                    placeholder=_FROM_FILE,
                    help="Whether 03/04/2025 is in April (day first) or in March.",
                ),
                "decimal_mark": st.selectbox(
                    "Decimal mark", ["point", "comma"], None, placeholder=_FROM_FILE
                ),
                "encoding": st.selectbox(
                    "Encoding",
                    ["utf-8", "windows-1252", "utf-16"],
                    None,
                    placeholder=_FROM_FILE,
                    accept_new_options=True,
                ),
            }
        if table == "orders":  # they have no labels, and come in no server's log
            return ImportOptions.model_validate(given)
        given["log_format"] = st.text_input(
            "Log format",
            placeholder=_FROM_FILE,
            help="For a log in a layout of its own: nginx's log_format or Apache's LogFormat.",
        )
        with st.container(horizontal=True):
            reviewed = _months("Reviewed months", "valid, though it has no spam label", unreviewed)
            skipped = _months("Unreviewed months", "unknown, although it has spam labels", [])
    return ImportOptions.model_validate(given | {"reviewed": reviewed, "unreviewed": skipped})


def _months(title: str, meaning: str, offered: list[str]) -> list[str]:
    return st.multiselect(
        title,
        offered,
        placeholder="YYYY-MM",
        accept_new_options=True,
        help=f"In such a month a label of 0 means {meaning}.",
        key=title,
    )

import zipfile

from tests.released.test_released import HERE
from tests.site.installation import Site


def test_an_export_names_the_data_sets_that_the_first_release_imported(tmp_path):
    site = Site(tmp_path)
    with zipfile.ZipFile(HERE / "migration-0001.zip") as members:
        members.extractall(site.data)
    site.query("UPDATE survey_ratersource SET simulated = false, name = 'ml-1m'")
    site.run("export_data", tmp_path / "out")
    terms = (tmp_path / "out" / "TERMS.txt").read_text()
    assert "Data set: ml-1m" in terms
    assert "may not be redistributed" in terms

import pytest

from support.project import Project


@pytest.fixture
def project(dmx):
    return Project(dmx)


@pytest.fixture
def copied(project):
    project.copy()
    return project

import pytest
from rest_framework.test import APIClient

from survey.services import accounts, roles


@pytest.fixture
def client_as(db):
    """client_as(role) adds an account named after the role, and gives a client that holds its token."""

    def make(role):
        roles.create_editors_group()  # a test that commits may have emptied the table
        user = accounts.add_user(f"the-{role}", admin=role == "admin", editor=role == "editor")
        return APIClient(headers={"Authorization": f"Token {accounts.issue_token(user)}"})

    return make

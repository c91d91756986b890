from drf_spectacular.authentication import TokenScheme
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from survey.models import User
from survey.services.people import accounts


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        user = accounts.token_owner(key)
        if user is None:
            raise AuthenticationFailed("The token is unknown or revoked, or its account is deactivated.")
        return user, None


class HashedTokenScheme(TokenScheme):
    target_class = "survey.api.people.authentication.HashedTokenAuthentication"
    priority = 1

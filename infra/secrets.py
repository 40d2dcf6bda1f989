"""Secrets. Each is a JSON object of settings, which a function reads as it starts."""

from aws_cdk import RemovalPolicy
from aws_cdk import aws_secretsmanager as secretsmanager
from constructs import Construct

from infra.checks import accept
from infra.options import Options


class Secrets(Construct):
    def __init__(self, scope: Construct, options: Options) -> None:
        super().__init__(scope, "Secrets")
        # Every API key depends on this one, so it stays with the ledger.
        self.signing = self._generate("Signing", "secret", RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE)
        self.origin = self._generate(f"Origin{options.secrets_version}", "origin_secret", RemovalPolicy.DESTROY)
        self.stripe = [options.stripe_secret] if options.stripe_secret else []

    def _generate(self, name: str, setting: str, removal_policy: RemovalPolicy) -> secretsmanager.Secret:
        generator = secretsmanager.SecretStringGenerator(
            secret_string_template="{}", generate_string_key=setting, exclude_punctuation=True, password_length=48
        )
        secret = secretsmanager.Secret(self, name, generate_secret_string=generator, removal_policy=removal_policy)
        accept(secret, "Rotation needs a deploy, so the operator does it: see docs/aws.md.", "SMG4")
        return secret

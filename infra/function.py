"""A container function with its own log group, and a role that starts with nothing else."""

from pathlib import Path
from typing import Any, Literal

from aws_cdk import Duration, IgnoreMode, RemovalPolicy
from aws_cdk import aws_ecr_assets as assets
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_logs as logs
from aws_cdk import aws_s3 as s3
from constructs import Construct

from infra.checks import accept, arn_in_findings
from infra.options import environment

ROOT = Path(__file__).parents[1]


class Function(lambda_.DockerImageFunction):
    def __init__(
        self, scope: Construct, name: str, flavour: Literal["light", "cpu", "cuda"], seconds: int, **properties: Any
    ) -> None:
        """Define the function whose handler is in `functions/NAME/`."""
        title = name.title()
        log_group = logs.LogGroup(
            scope, f"{title}Logs", retention=logs.RetentionDays.ONE_MONTH, removal_policy=RemovalPolicy.DESTROY
        )
        role = iam.Role(scope, f"{title}Role", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"))
        log_group.grant_write(role)
        code = lambda_.DockerImageCode.from_image_asset(
            str(ROOT),
            file="functions/Dockerfile",
            build_args={"FLAVOUR": flavour},
            platform=assets.Platform.LINUX_AMD64,
            ignore_mode=IgnoreMode.DOCKER,
            cmd=[f"functions.{name}.handler.handler"],
        )
        super().__init__(
            scope, title, code=code, role=role, log_group=log_group, timeout=Duration.seconds(seconds), **properties
        )
        self._role = role

    def configure(self, **settings: Any) -> None:
        for name, value in environment(**settings).items():
            self.add_environment(name, value)

    def allow(self, actions: str, *resources: str) -> None:
        self.add_to_role_policy(iam.PolicyStatement(actions=actions.split(), resources=list(resources)))
        if "*" in resources:
            accept(self._role, f"{actions} has no resource to name.", "IAM5[Resource::*]")

    def allow_folder(self, actions: str, bucket: s3.Bucket, folder: str) -> None:
        self.allow(actions, bucket.arn_for_objects(f"{folder}/*"))
        accept(
            self._role,
            "Keys are made at run time, within this folder.",
            f"IAM5[Resource::{arn_in_findings(bucket, self)}/{folder}/*]",
        )

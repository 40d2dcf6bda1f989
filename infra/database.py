"""Aurora PostgreSQL in its express configuration: no VPC, IAM login, and paused when idle."""

import re

from aws_cdk import ArnFormat, Aws, CfnResource, CfnTag, Fn, RemovalPolicy, Stack
from aws_cdk import aws_logs as logs
from aws_cdk import aws_rds as rds
from aws_cdk import custom_resources as custom
from constructs import Construct

from infra.checks import accept, accept_cdk_function
from infra.options import Options

OWNER = "postgres"
# CloudFormation's own identifier for the cluster is the stack's name and 37 characters. The writer's adds
# "-instance-1", and may have 63.
MAX_DEFAULT_NAME = 15


class Database(Construct):
    def __init__(self, scope: Construct, options: Options) -> None:
        super().__init__(scope, "Database")
        self._options = options
        self.cluster = rds.CfnDBCluster(
            self,
            "Cluster",
            db_cluster_identifier=_identifier(options.name),
            engine="aurora-postgresql",
            serverless_v2_scaling_configuration=rds.CfnDBCluster.ServerlessV2ScalingConfigurationProperty(
                min_capacity=options.min_database_acu,
                max_capacity=options.max_database_acu,
                seconds_until_auto_pause=None if options.min_database_acu else 300,
            ),
            backup_retention_period=options.backup_days,
            tags=[CfnTag(key="app", value=options.name)],  # an express cluster without a tag fails to create
        )
        self.cluster.add_property_override("WithExpressConfiguration", True)
        self.cluster.apply_removal_policy(RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE)
        accept(self.cluster, "It is turned on at the deploy's end.", "RDS10")
        accept(self.cluster, "The property is newer than this CDK's schema.", "CloudFormation-Validate::F3002")
        accept(
            self.cluster,
            "Express clusters set these themselves, and refuse them in a template.",
            "RDS2",
            "RDS6",
            "RDS11",
        )

    def protect_last(self) -> None:
        """Turn on deletion protection after all else, so that a failed first deploy can remove its empty cluster."""
        stack, options = Stack.of(self), self._options
        log_group = logs.LogGroup(
            self, "ProtectionLogs", retention=logs.RetentionDays.ONE_MONTH, removal_policy=RemovalPolicy.DESTROY
        )
        others = [each for each in stack.node.find_all() if isinstance(each, CfnResource)]
        # It runs again whenever the cluster is updated, in case that resets what the template leaves out.
        version = f"{options.min_database_acu}-{options.max_database_acu}-{options.backup_days}"
        for each in others:  # a resource with a condition can be waited for only by a reference
            if condition := each.cfn_options.condition:
                version += Fn.condition_if(condition.logical_id, each.ref, "").to_string()
        protection = custom.AwsCustomResource(
            self,
            "Protection",
            on_update=custom.AwsSdkCall(
                service="rds",
                action="ModifyDBCluster",
                parameters={"DBClusterIdentifier": self.cluster.ref, "DeletionProtection": True},
                physical_resource_id=custom.PhysicalResourceId.of(version),
                output_paths=["DBCluster.DeletionProtection"],
            ),
            policy=custom.AwsCustomResourcePolicy.from_sdk_calls(resources=[self.cluster.attr_db_cluster_arn]),
            install_latest_aws_sdk=False,
            log_group=log_group,
        )
        protection.node.find_child("Resource").node.add_dependency(*(x for x in others if not x.cfn_options.condition))
        accept_cdk_function(stack.node.find_child(f"AWS{protection.PROVIDER_FUNCTION_UUID.replace('-', '')}"))

    def url(self, user: str) -> str:
        return f"postgresql://{user}@{self.cluster.attr_endpoint_address}:{self.cluster.attr_endpoint_port}/postgres"

    def login_arn(self, user: str) -> str:
        return Stack.of(self).format_arn(
            service="rds-db",
            resource="dbuser",
            resource_name=f"{self.cluster.attr_db_cluster_resource_id}/{user}",
            arn_format=ArnFormat.COLON_RESOURCE_NAME,
        )


def _identifier(name: str) -> str | None:
    """Return the cluster's identifier, or None to leave it unnamed.

    Giving one to a cluster that has none would replace it. The stack's id sets it apart from a retained one.
    """
    if len(name) <= MAX_DEFAULT_NAME:
        return None
    start = re.sub("-+", "-", f"{name[:30].lower()}-")
    return start + Fn.select(4, Fn.split("-", Fn.select(2, Fn.split("/", Aws.STACK_ID))))

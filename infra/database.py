"""Aurora PostgreSQL in its express configuration: no VPC, IAM login, and paused when idle."""

from aws_cdk import ArnFormat, CfnTag, RemovalPolicy, Stack
from aws_cdk import aws_rds as rds
from constructs import Construct

from infra.checks import accept
from infra.options import Options

OWNER = "postgres"


class Database(Construct):
    def __init__(self, scope: Construct, options: Options) -> None:
        super().__init__(scope, "Database")
        self.cluster = rds.CfnDBCluster(
            self,
            "Cluster",
            engine="aurora-postgresql",
            serverless_v2_scaling_configuration=rds.CfnDBCluster.ServerlessV2ScalingConfigurationProperty(
                min_capacity=options.min_database_acu,
                max_capacity=options.max_database_acu,
                seconds_until_auto_pause=None if options.min_database_acu else 300,
            ),
            backup_retention_period=options.backup_days,
            deletion_protection=True,
            tags=[CfnTag(key="app", value=options.name)],  # an express cluster without a tag fails to create
        )
        self.cluster.add_property_override("WithExpressConfiguration", True)
        self.cluster.apply_removal_policy(RemovalPolicy.RETAIN)
        accept(self.cluster, "The property is newer than this CDK's schema.", "CloudFormation-Validate::F3002")
        accept(
            self.cluster,
            "Express clusters set these themselves, and refuse them in a template.",
            "RDS2",
            "RDS6",
            "RDS11",
        )

    def url(self, user: str) -> str:
        return f"postgresql://{user}@{self.cluster.attr_endpoint_address}:{self.cluster.attr_endpoint_port}/postgres"

    def login_arn(self, user: str) -> str:
        return Stack.of(self).format_arn(
            service="rds-db",
            resource="dbuser",
            resource_name=f"{self.cluster.attr_db_cluster_resource_id}/{user}",
            arn_format=ArnFormat.COLON_RESOURCE_NAME,
        )

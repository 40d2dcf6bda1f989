"""The worker on a GPU, which scales to zero. It is a stack apart because a new account's GPU quota is 0."""

from typing import cast

from aws_cdk import App, Duration, Stack
from aws_cdk import aws_ec2 as ec2
from aws_cdk import aws_lambda as lambda_
from aws_cdk.aws_lambda_destinations import SqsDestination

from infra.checks import accept
from infra.function import Function
from infra.main_stack import MainStack
from infra.options import Options
from infra.queues import WORKER_SECONDS

INSTANCE_TYPES = ("g4dn.xlarge", "g5.xlarge", "g6.xlarge")  # several, against shortages; it cannot be edited later


class GpuStack(Stack):
    def __init__(self, app: App, options: Options, main: MainStack) -> None:
        super().__init__(app, f"{options.name}Gpu", description="DeepConvArt: the GPU worker")
        worker = Function(self, "worker", "cuda", WORKER_SECONDS, function_name=options.gpu_function, memory_size=8192)
        main.backend.equip_worker(worker)
        resource = cast(lambda_.CfnFunction, worker.node.default_child)
        resource.add_property_override("AcceleratorConfig", {"AcceleratorMemorySize": 16})
        accept(resource, "The property is newer than this CDK's schema.", "CloudFormation-Validate::F3002")

        self._capacity().add_function(
            worker,
            execution_environment_memory_gib_per_v_cpu=4,  # so it takes 2 of the host's 4 vCPUs, and leaves it one
            per_execution_environment_max_concurrency=1,
            publish_to_latest_published=True,
            # Left alone, Lambda keeps three environments running.
            latest_published_scaling_config=lambda_.LatestPublishedScalingConfig(
                min_execution_environments=0, max_execution_environments=1
            ),
        )
        lambda_.EventInvokeConfig(
            self,
            "Invocations",
            function=worker,
            qualifier="$LATEST.PUBLISHED",
            max_event_age=Duration.minutes(15),  # long before then, the job has gone to the CPU
            retry_attempts=0,
            on_failure=SqsDestination(main.queues.dead),
        )

    def _capacity(self) -> lambda_.CapacityProvider:
        public = ec2.SubnetConfiguration(name="Public", subnet_type=ec2.SubnetType.PUBLIC, map_public_ip_on_launch=True)
        vpc = ec2.Vpc(self, "Network", nat_gateways=0, subnet_configuration=[public])
        accept(vpc, "Nothing can connect in, and the function logs what it does.", "VPC7")
        provider = lambda_.CapacityProvider(
            self,
            "Capacity",
            subnets=vpc.public_subnets,
            security_groups=[ec2.SecurityGroup(self, "OutboundOnly", vpc=vpc)],
            architectures=[lambda_.Architecture.X86_64],
            instance_type_filter=lambda_.InstanceTypeFilter.allow([ec2.InstanceType(name) for name in INSTANCE_TYPES]),
        )
        provider.node.add_dependency(vpc.internet_connectivity_established)
        accept(
            provider,
            "AWS defines what Lambda needs to manage the instances.",
            "IAM4[Policy::arn:<AWS::Partition>:iam::aws:policy/AWSLambdaManagedEC2ResourceOperator]",
        )
        return provider

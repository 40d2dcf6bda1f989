"""Answering cdk-nag."""

from aws_cdk import Acknowledgment, Stack, Validations
from aws_cdk import aws_s3 as s3
from constructs import IConstruct


def accept(construct: IConstruct, reason: str, *rules: str) -> None:
    for rule in rules:
        name = rule if rule.startswith("CloudFormation") else f"AwsSolutions-{rule}"
        Validations.of(construct).acknowledge(Acknowledgment(id=name, reason=reason))


def accept_cdk_function(function: IConstruct, *rules: str) -> None:
    accept(
        function,
        "The CDK makes this function and its role, which run only during a deploy.",
        "L1",
        "IAM4[Policy::arn:<AWS::Partition>:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole]",
        *rules,
    )


def arn_in_findings(bucket: s3.Bucket, user: IConstruct) -> str:
    """Return a bucket's ARN as cdk-nag spells it, which from another stack is the name of an export."""
    home = Stack.of(bucket)
    logical_id = home.resolve(bucket.bucket_arn)["Fn::GetAtt"][0]
    if home is Stack.of(user):
        return f"<{logical_id}.Arn>"
    return home.resolve(home.export_value(bucket.bucket_arn))["Fn::ImportValue"]

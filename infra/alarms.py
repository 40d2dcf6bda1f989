"""What the operator is told about."""

from aws_cdk import Aws, CfnCondition, Duration, Fn, Stack
from aws_cdk import aws_budgets as budgets
from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_iam as iam
from aws_cdk import aws_logs as logs
from aws_cdk import aws_sns as sns
from aws_cdk.aws_cloudwatch_actions import SnsAction
from aws_cdk.aws_sns_subscriptions import EmailSubscription
from constructs import Construct

from infra.function import Function
from infra.gateway import Gateway
from infra.options import Options
from infra.queues import Queues

# Where CloudFormation has AWS::Budgets::Budget.
BUDGET_REGIONS = (
    *("us-east-1", "us-east-2", "us-west-1", "us-west-2", "ca-central-1", "sa-east-1"),
    *("eu-central-1", "eu-west-1", "eu-west-2", "eu-west-3", "me-south-1"),
    *("ap-northeast-1", "ap-northeast-2", "ap-south-1", "ap-southeast-1", "ap-southeast-2"),
)


class Alarms(Construct):
    def __init__(self, scope: Construct, options: Options, queues: Queues, gateway: Gateway, api: Function) -> None:
        super().__init__(scope, "Alarms")
        self.topic = sns.Topic(self, "Topic", enforce_ssl=True)
        # Any policy replaces the topic's default one, which is what would have let these two publish.
        self.topic.add_to_resource_policy(
            iam.PolicyStatement(
                principals=[iam.ServicePrincipal(f"{name}.amazonaws.com") for name in ("cloudwatch", "budgets")],
                actions=["sns:Publish"],
                resources=[self.topic.topic_arn],
                conditions={"StringEquals": {"aws:SourceAccount": Stack.of(self).account}},
            )
        )
        if options.email:
            self.topic.add_subscription(EmailSubscription(options.email))

        reports = api.log_group.add_metric_filter(
            "Reports",
            filter_pattern=logs.FilterPattern.any_term("post reported", "post waiting"),
            metric_namespace=options.name,
            metric_name="Reports",
        )
        waiting = queues.jobs.metric_approximate_age_of_oldest_message()
        self._alarm(
            "DeadChores", queues.dead.metric_approximate_number_of_messages_visible(), 1, "Redrive the dead queue."
        )
        self._alarm("SlowJobs", waiting, Duration.minutes(30).to_seconds(), "Jobs wait: see the worker's log.")
        self._alarm("ApiErrors", gateway.api.metric_server_error(statistic="Sum"), 20, "See the api function's log.")
        self._alarm("Reported", reports.metric(statistic="Sum"), 1, "Run: deepconvart gallery reports, and pending")
        self._budget(options.monthly_budget)

    def _alarm(self, name: str, metric: cloudwatch.Metric, threshold: float, advice: str) -> None:
        metric.create_alarm(
            self,
            name,
            threshold=threshold,
            evaluation_periods=1,
            alarm_description=advice,
            treat_missing_data=cloudwatch.TreatMissingData.NOT_BREACHING,
        ).add_alarm_action(SnsAction(self.topic))

    def _budget(self, dollars: int) -> None:
        budget = budgets.CfnBudget
        notice = budget.NotificationWithSubscribersProperty(
            notification=budget.NotificationProperty(
                notification_type="ACTUAL", comparison_operator="GREATER_THAN", threshold=80
            ),
            subscribers=[budget.SubscriberProperty(subscription_type="SNS", address=self.topic.topic_arn)],
        )
        limit = budget.SpendProperty(amount=dollars, unit="USD")
        resource = budget(
            self,
            "Budget",
            budget=budget.BudgetDataProperty(budget_type="COST", time_unit="MONTHLY", budget_limit=limit),
            notifications_with_subscribers=[notice],
        )
        resource.node.add_dependency(self.topic)
        here = Fn.condition_or(*(Fn.condition_equals(Aws.REGION, region) for region in BUDGET_REGIONS))
        resource.cfn_options.condition = CfnCondition(self, "HasBudgets", expression=here)

"""The whole service, less the GPU. Renaming a construct that holds data would replace it, and a test forbids that."""

from aws_cdk import App, CfnOutput, Stack

from infra.alarms import Alarms
from infra.backend import Backend
from infra.database import Database
from infra.edge import Edge
from infra.gateway import Gateway
from infra.options import Options
from infra.queues import Queues
from infra.secrets import Secrets
from infra.storage import Storage


class MainStack(Stack):
    def __init__(self, app: App, options: Options) -> None:
        super().__init__(app, options.name, description="DeepConvArt: the site, the API and their data")
        storage, secrets, self.queues = Storage(self, options), Secrets(self, options), Queues(self)
        database = Database(self, options)
        self.backend = backend = Backend(self, options, storage, database, self.queues, secrets)
        gateway = Gateway(self, options, backend.api)
        edge = Edge(self, options, storage, gateway, secrets)
        alarms = Alarms(self, options, self.queues, gateway, backend.api)

        # The distribution depends on the api function, so evicting from it is a chore.
        backend.chores.configure(distribution_id=edge.distribution.distribution_id)
        backend.chores.allow("cloudfront:CreateInvalidation", edge.distribution.distribution_arn)
        database.protect_last()

        outputs = {
            "Site": edge.url,
            "FirstKey": f"deepconvart keys create --credits 1000 --stack {options.name}",
            "SmokeTest": f"deepconvart smoke {edge.url}",
            "DnsTarget": edge.distribution.domain_name,
            "AlarmTopic": alarms.topic.topic_arn,
            "SigningSecret": secrets.signing.secret_arn,
            "ChoresFunction": backend.chores.function_name,
        }
        for name, value in outputs.items():
            CfnOutput(self, name, value=value)

"""A synthesised template, with its references worked out as CloudFormation would."""

import json
import re

ACCOUNT, REGION = "123456789012", "us-east-1"  # moto's
PSEUDO = {"AWS::AccountId": ACCOUNT, "AWS::Region": REGION, "AWS::Partition": "aws", "AWS::URLSuffix": "amazonaws.com"}
PSEUDO["AWS::StackId"] = f"arn:aws:cloudformation:{REGION}:{ACCOUNT}:stack/a-b/51af3dc0-da77-11e4-872e-1234567db123"


class Template:
    def __init__(self, folder, *stacks):
        self.folder = folder
        self.paths = [folder / f"{stack}.template.json" for stack in stacks]
        templates = [json.loads(path.read_text()) for path in self.paths]
        self.resources = {name: each for template in templates for name, each in template["Resources"].items()}
        self.outputs = {name: each for template in templates for name, each in template.get("Outputs", {}).items()}

    def of(self, kind):
        """Each resource of a type, by logical id, as its resolved properties."""
        found = {name: each for name, each in self.resources.items() if each["Type"] == f"AWS::{kind}"}
        return {name: self.resolve(each.get("Properties", {})) for name, each in found.items()}

    def one(self, kind):
        (properties,) = self.of(kind).values()
        return properties

    @property
    def functions(self):
        """Ours, by the name of their folder; the GPU's is "gpu"."""
        return {
            "gpu" if "AcceleratorConfig" in each else each["ImageConfig"]["Command"][0].split(".")[1]: each
            for each in self.of("Lambda::Function").values()
            if "ImageConfig" in each
        }

    def permissions(self, function):
        """Every (action, resource) that a function's role allows."""
        role = self.functions[function]["Role"].removeprefix("arn:")
        return {
            (action, resource)
            for policy in self.of("IAM::Policy").values()
            if role in policy["Roles"]
            for statement in policy["PolicyDocument"]["Statement"]
            for action in listed(statement["Action"])
            for resource in listed(statement["Resource"])
        }

    def resolve(self, value):
        match value:
            case {"Ref": name}:
                return PSEUDO.get(name) or self.attribute(name, "Ref")
            case {"Fn::GetAtt": [name, attribute]}:
                return self.attribute(name, attribute)
            case {"Fn::Join": [glue, parts]}:
                return glue.join(self.resolve(parts))
            case {"Fn::Select": [index, parts]}:
                return self.resolve(parts)[index]
            case {"Fn::Split": [glue, text]}:
                return self.resolve(text).split(glue)
            case {"Fn::If": [_, in_this_region, _]}:
                return self.resolve(in_this_region)
            case {"Fn::Sub": text}:
                return re.sub(r"\$\{(.*?)\}", lambda found: self.resolve({"Ref": found[1]}), text)
            case {"Fn::ImportValue": name}:
                return next(
                    self.resolve(o["Value"]) for o in self.outputs.values() if o.get("Export") == {"Name": name}
                )
            case dict():
                return {key: self.resolve(each) for key, each in value.items()}
            case list():
                return [self.resolve(each) for each in value]
        return value

    def attribute(self, logical_id, attribute):
        """A resource's physical name is its logical id in lower case."""
        name, kind = logical_id.lower(), self.resources[logical_id]["Type"].split("::")[1]
        return {
            ("S3", "Arn"): f"arn:aws:s3:::{name}",
            ("S3", "DomainName"): f"{name}.s3.amazonaws.com",
            ("S3", "RegionalDomainName"): f"{name}.s3.{REGION}.amazonaws.com",
            ("SQS", "Ref"): f"https://sqs.{REGION}.amazonaws.com/{ACCOUNT}/{name}",
            ("RDS", "Endpoint.Address"): "127.0.0.1",
            ("RDS", "Endpoint.Port"): "5432",
        }.get((kind, attribute), f"arn:{name}" if attribute == "Arn" else name)


def listed(value):
    return value if isinstance(value, list) else [value]

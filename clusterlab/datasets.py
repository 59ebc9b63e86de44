"""The course's data, as DataFrames. Names are English, or Chinese with `language="zh"`."""

from clusterlab.inputs.datasets.credit import card_customers, german_credit
from clusterlab.inputs.datasets.introduction import iris_petals, loyalty_cards, shirt_customers
from clusterlab.inputs.datasets.ratings import customer_importance, customer_ratings
from clusterlab.inputs.datasets.shapes import shapes
from clusterlab.inputs.datasets.shop import farm_supply_log
from clusterlab.inputs.datasets.spreadsheet import messy_spreadsheet
from clusterlab.inputs.datasets.textbook import body_measures, five_provinces, provinces_1999

__all__ = [
    "body_measures",
    "card_customers",
    "customer_importance",
    "customer_ratings",
    "farm_supply_log",
    "five_provinces",
    "german_credit",
    "iris_petals",
    "loyalty_cards",
    "messy_spreadsheet",
    "provinces_1999",
    "shapes",
    "shirt_customers",
]

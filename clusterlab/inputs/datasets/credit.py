"""Bank customers for the lesson on TwoStep: one real table and one simulated. `data/README.md` gives the sources."""

from __future__ import annotations

import numpy as np
import pandas as pd

from clusterlab.inputs.datasets.bundled import data_path, is_chinese

# Each column of the file: its Chinese name, then "code: English/Chinese" for each of the source's codes.
GERMAN = {
    "checking account": "支票账户; A11: overdrawn/透支; A12: under 200 DM/200马克以下; "
    "A13: 200 DM or more/200马克及以上; A14: none/无",
    "duration": "贷款期限",
    "history": "信用记录; A30: no debts/无欠款; A31: repaid here/本行已还清; A32: paying duly/按时还款; "
    "A33: past delay/曾经延迟; A34: critical/危急账户",
    "purpose": "贷款用途; A40: new car/新车; A41: used car/二手车; A42: furniture/家具; "
    "A43: radio or television/收音机或电视; A44: appliances/家用电器; A45: repairs/维修; A46: education/教育; "
    "A48: retraining/再培训; A49: business/经营; A410: other/其他",
    "amount": "贷款金额",
    "savings": "储蓄; A61: under 100 DM/100马克以下; A62: 100 to 500 DM/100至500马克; "
    "A63: 500 to 1000 DM/500至1000马克; A64: 1000 DM or more/1000马克及以上; A65: unknown or none/未知或无",
    "employment": "就业年限; A71: unemployed/失业; A72: under 1 year/不足1年; A73: 1 to 4 years/1至4年; "
    "A74: 4 to 7 years/4至7年; A75: 7 years or more/7年及以上",
    "instalment rate": "分期付款比率",
    "personal status": "个人状况; A91: male, divorced/男，离异; A92: female, ever married/女，已婚或离异; "
    "A93: male, single/男，单身; A94: male, married or widowed/男，已婚或丧偶",
    "other debtors": "其他债务人; A101: none/无; A102: co-applicant/共同申请人; A103: guarantor/担保人",
    "residence": "居住年限",
    "property": "财产; A121: real estate/房产; A122: savings or insurance/储蓄或保险; "
    "A123: car or other/汽车或其他; A124: unknown or none/未知或无",
    "age": "年龄",
    "other plans": "其他分期计划; A141: bank/银行; A142: stores/商店; A143: none/无",
    "housing": "住房; A151: rent/租房; A152: own/自有; A153: free/免费",
    "credits": "现有贷款数",
    "job": "职业; A171: unskilled, non-resident/非技术，非居民; A172: unskilled/非技术; A173: skilled/技术人员; "
    "A174: manager or self-employed/管理或自雇",
    "dependants": "供养人数",
    "telephone": "电话; A191: no/无; A192: yes/有",
    "foreign worker": "外籍劳工; A201: yes/是; A202: no/否",
    "credit risk": "信用风险; 1: good/好; 2: bad/差",
}
NOT_IN_THE_STUDY = ["checking account", "other debtors", "other plans", "telephone", "foreign worker"]

CARD_SIZES = (7_488, 3_347, 2_614)
CARD_MEDIANS = {  # in each planted group, and then the spread of the logarithm
    "income/年收入": ((52, 88, 190), 0.28),
    "requested limit/申请额度": ((12, 26, 62), 0.32),
    "credit limit/信用额度": ((9, 21, 55), 0.30),
    "years employed/工作年限": ((4, 17, 10), 0.35),
    "age/年龄": ((28, 47, 38), 0.11),
}
CARD_SHARES: dict[str, dict[str, tuple[float, ...]]] = {  # in each planted group
    "education/学历": {
        "school/中学": (0.03, 0.94, 0.02),
        "college/大专": (0.93, 0.04, 0.04),
        "university/本科及以上": (0.04, 0.02, 0.94),
    },
    "card tier/卡等级": {"standard/普卡": (1, 0, 0), "gold/金卡": (0, 1, 0), "platinum/白金卡": (0, 0, 1)},
}


def german_credit(language: str = "en", *, all_columns: bool = False) -> pd.DataFrame:
    """1,000 loans of a German bank: Hans Hofmann's Statlog German Credit data, from the UCI repository (CC BY 4.0).

    By default it has the 16 columns of Schiopu's TwoStep study of 2010, and with `all_columns` all 21. Durations are
    in months and amounts in Deutsche Mark. The labels are shortened from the code book that comes with the data.

    >>> german_credit().loc[0, ["duration", "history", "amount", "personal status"]].tolist()
    [np.int64(6), 'critical', np.int64(1169), 'male, single']
    """
    chinese, table = is_chinese(language), pd.read_csv(data_path("german_credit.csv"))
    for name, legend in GERMAN.items():
        if labels := dict(item.split(": ") for item in legend.split("; ")[1:]):
            words = [label.split("/")[chinese] for label in labels.values()]
            table[name] = pd.Categorical(table[name].astype(str), list(labels)).rename_categories(words)
    table = table if all_columns else table.drop(columns=NOT_IN_THE_STUDY)
    return table.rename(columns=lambda name: GERMAN[name].split("; ")[0]) if chinese else table


def card_customers(language: str = "en", *, random_state: int = 0) -> pd.DataFrame:
    """13,449 simulated credit-card customers, in three planted groups of 7,488, 3,347 and 2,614, in random order.

    Money is in thousands of yuan. The variables and the sizes follow a bank study whose data is not public; every
    value is invented. Each group holds its own tier of card.

    >>> card_customers().shape
    (13449, 7)
    """
    chinese, random = is_chinese(language), np.random.RandomState(random_state)
    group, table = random.permutation(np.repeat(range(3), CARD_SIZES)), pd.DataFrame()
    for name, (medians, spread) in CARD_MEDIANS.items():
        table[name.split("/")[chinese]] = random.lognormal(np.log(medians)[group], spread).round().astype(np.int64)
    for name, shares in CARD_SHARES.items():
        codes = (random.random_sample(len(group)) > np.cumsum(list(shares.values()), axis=0)[:-1, group]).sum(axis=0)
        table[name.split("/")[chinese]] = pd.Categorical.from_codes(
            codes, [word.split("/")[chinese] for word in shares]
        )
    return table

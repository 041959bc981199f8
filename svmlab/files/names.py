"""What a column's name says about it. Letter case never matters."""

import re

LABEL = re.compile(
    r"(?i)(class[ _-]?)?labels?|class(es)?|target|outcome"
    r"|好瓜|是否好瓜|类别?|分类|类标记?|(类别)?(标签|标记)|類別|標籤"
)
ROW_NUMBER = re.compile(
    r"(?i)|#|№|i|id|idx|index|no\.?|nr\.?|s/?n|s\.? ?no\.?|serial|unnamed: \d+(\.\d+)?"
    r"|(row|sample|case|serial|record|obs|patient|student|subject|user)"
    r"[ _.-]?(id|no\.?|num|(code )?number|index|names?)|row|obs"
    r"|.*[ _.-]id|id[ _.-].*|(?-i:.*[^A-Z]I[dD])|.*(编号|序号|編號|序號)|学号|行号|索引"
)
# These three only add weight to what a column's values suggest.
PERHAPS_LABEL = re.compile(
    r"(?i)species|variety|cultivar|diagnosis|category|kind|type|group|result|survived|passed"
    r"|quality"
    r"|品种|种类|类型|组别|诊断|结果"
)
ATTRIBUTE = re.compile(r"(?i)sex|gender|性别|性別")  # Two words, but seldom the classes.
PERHAPS_ROW_NUMBER = re.compile(
    r"(?i)sample|example|instance|specimen|case|record|observation|item|patient|student"
    r"|subject|participant|num|number|样本|樣本|样例|样品|示例|实例|.*[^信][号號]"
)
WEIGHT = re.compile(r"(?i)(sample|instance|case)[ _.-]?weights?|(样本)?权重")
COORDINATE = re.compile(r"(?i)[xyz]|(x|f|feature|特征)[ _]?[\d₀-₉]+")


def is_column_name(name: str) -> bool:
    """Whether this is a name that only a header would hold."""
    return bool(name) and any(kind.fullmatch(name) for kind in (LABEL, ROW_NUMBER, COORDINATE))

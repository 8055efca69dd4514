"""Personal details are hidden, and numbers that only look like them are not."""

import pytest

from evalcore.formats.masking import Masker

# The numbers are made up, or are the card networks' own numbers for tests.
MASKED = {
    "我的手机是13812345678。": "我的手机是[PHONE]。",
    "打138 1234 5678或139-1234-5678": "打[PHONE]或[PHONE]",
    "13812345678 13912345678": "[PHONE] [PHONE]",
    "１３８１２３４５６７８": "[PHONE]",
    "+86 138 1234 5678，+8613812345678": "[PHONE]，[PHONE]",
    "订单20261103001的收件人13812345678": "订单20261103001的收件人[PHONE]",
    "订单的手机号13812345678": "订单的手机号[PHONE]",
    "账号13812345678登录不了": "账号[PHONE]登录不了",
    r"张三\n13812345678": r"张三\n[PHONE]",
    "加我vx13812345678": "加我vx[PHONE]",
    "1.13812345678 2.张三-13912345678": "1.[PHONE] 2.张三-[PHONE]",
    "座机010-62345678，（0571）87654321": "座机[PHONE]，[PHONE]",
    "010-62345678-801": "[PHONE]",
    "Call +44 20 7946 0958 or +1 (415) 555-0132.": "Call [PHONE] or [PHONE].",
    "It is (415) 555-0132, or 415.555.0132": "It is [PHONE], or [PHONE]",
    "My phone number is 4155550132": "My phone number is [PHONE]",
    "电话：9123 4567": "电话：[PHONE]",
    "号码11010519491231002X的人": "号码[ID]的人",
    "110105 19491231 002x": "[ID]",
    "身份证号是110105194912310021": "身份证号是[ID]",
    "护照号E12345678，SSN 123-45-6789": "护照号[ID]，SSN [ID]",
    "卡4111111111111111扣了两次": "卡[CARD]扣了两次",
    "4111 1111 1111 1111 12/29": "[CARD] 12/29",
    "3782-822463-10005 and 5555-5555-5555-4444": "[CARD] and [CARD]",
    "退到6205 5000 0000 0000 004": "退到[CARD]",
    "邮箱是a.b+c@mail.example.com.cn，谢谢": "邮箱是[EMAIL]，谢谢",
    "13812345678@example.com": "[EMAIL]",
    "<a_b@example.com>.": "<[EMAIL]>.",
}
KEPT = [
    *("2026-11-03 09:12:00", "2026.11.03", "20261103091200", "1793697120", "1793697120000"),
    *("¥13812345678", "13812345678元", "13,812,345,678.00", "13812345678.50", "+1234567.89"),
    *("订单号：13812345678", "保单号 4111111111111111", "Order #4111111111111111", "SF13812345678"),
    *("policy no. 415-555-0132", "ORD-13812345678", "4111111111111112", "110105194912310021"),
    *("0.13812345678", "192.168.100.200", "ISBN 978-7-111-54742-6", "400-820-8820", "logo@2x.png"),
    *("3f13812345678a9c", "550e8400-e29b-41d4-a716-13812345678a", "电话 2026-11-03 回访"),
    *("+1 000 000 000", "100-200-3000", "09:00-18:00", "react@18.2.0"),
]


@pytest.mark.parametrize(("text", "masked"), MASKED.items())
def test_personal_details_are_masked(text, masked):
    assert Masker("").text(text) == masked


@pytest.mark.parametrize("text", KEPT)
def test_dates_amounts_and_orders_are_kept(text):
    assert Masker("").text(text) == text


def test_metadata_is_masked_by_its_values_and_its_keys():
    masker = Masker("secret")
    given = {
        "contact": [13812345678, {"phone": "4155550132"}],
        "order_id": 13912345678,
        "at": 1793697120000,
        "a@example.com": True,
    }
    *kept, (key, _) = masker.value(given).items()
    assert dict(kept) == {
        "contact": ["[PHONE]", {"phone": "[PHONE]"}],
        "order_id": 13912345678,
        "at": 1793697120000,
    }
    assert key.startswith("[EMAIL]-") and key != Masker("another").name("a@example.com")
    assert {kind: len(found) for kind, found in masker.found.items()} == {"phone": 2, "email": 1}

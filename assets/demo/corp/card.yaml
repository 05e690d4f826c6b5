# A card that the provider already keeps. These two ids exist in the sandbox's Stripe.
label: Company Visa
customer: cus_sandbox
payment_method: pm_card_visa
groups: [employees]

# One shop. Apply it with `tillgate apply shop.yaml`, and again after every change.
# Amounts are whole minor units: 500 is 5.00. Values written as ${NAME} come from the environment.

id: my-shop
name: My Shop
currency: usd # cannot change once the shop has products
country: US
# time_zone: America/Los_Angeles # where days begin for sale dates, rate dates and reports; UTC by default
session_minutes: 15 # how long an agent has to finish a checkout

# Who sells, and how the buyer's pages, mails and invoices look.
# seller:
#   legal_name: My Shop LLC
#   address: { line_one: 1 Main St, city: Truckee, state: CA, postal_code: "96161" }
#   email: help@my-shop.example # replies to order mails go here
# brand: { color: "#1f6f4a", logo_url: "https://my-shop.example/logo.png" }

# Shown to the buyer beside every quote.
# links:
#   terms_of_use: https://my-shop.example/terms
#   privacy_policy: https://my-shop.example/privacy
#   return_policy: https://my-shop.example/returns

# The sandbox (`tillgate demo`) needs none of this: it pays through its own Stripe simulator.
# Point Stripe's webhooks at /webhooks/stripe/my-shop. For razorpay, payu and juspay, see docs/payments.md.
# payments:
#   stripe:
#     secret_key: ${STRIPE_SECRET_KEY}
#     webhook_secret: ${STRIPE_WEBHOOK_SECRET}

# Your own systems that get every order's events.
# webhooks:
#   - url: https://erp.my-shop.example/tillgate
#     secret: ${ERP_SECRET}

# The most specific rate that matches the address applies, with any that stack on it. See docs/shop.md.
# For GST and its invoices, see docs/india.md.
tax:
  prices_include_tax: false
  # source: stripe # ask Stripe Tax in place of the rates
  rates: []
  # rates:
  #   - { country: US, state: CA, percent: "8.25", name: Sales tax, on_shipping: false }
  #   - { country: US, state: CA, class: food, percent: "0" }
  #   - { country: US, state: NY, percent: "4", from: "2027-03-01" } # and `until`, its last day
  #   - { country: US, state: NY, postal_code: "100", percent: "4.875", name: City tax, stacks: true }
# The cheapest option that serves the address is selected until the buyer chooses.
shipping:
  - { id: standard, title: Standard, amount: 500, countries: [US], days: [3, 5] }
  - { id: express, title: Express, amount: 1500, countries: [US], days: [1, 2] }

# A discount without a code applies by itself.
# discounts:
#   - { code: WELCOME10, percent: "10", max_uses: 100 }
#   - { name: Free shipping over $75, free_shipping: true, min_subtotal: 7500 } # the cheapest option, or shipping_ids

# Agents find products in feeds, which need a link and a picture for each. See docs/feeds.md, and `tillgate feed check`.
# feeds:
#   product_url: https://my-shop.example/products/{group_id} # for products that have no url
